import type { Store } from '../../store/store.ts';
import { enqueue } from '../queue/enqueue.ts';
import type { StoredRequest } from './records.ts';

/** Queues the answer to a parked question for the session that asked it. The caller wakes the daemon. */
export function resumeSession(store: Store, request: StoredRequest, answer: string): 'session' {
  const { id, board, project, repository, runId, sessionId = '', text } = request;
  enqueue(store, {
    kind: 'agent',
    scope: { board, project, repository },
    orderId: `answer ${id}`,
    message: `Your question has its answer below. Carry on from where you were.\n\nYou asked:\n${text}\n\nThe answer:\n${answer}`,
    delivery: 'steer',
    target: { session: sessionId },
    continues: runId,
  });
  return 'session';
}
