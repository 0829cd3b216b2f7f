import type { Store } from '../../store/store.ts';
import { oneLine } from '../../text/plain.ts';
import type { AgentOrder, NewSession } from '../queue/order.ts';
import { addSession, findSession, newSessionId, ownBranch, type Session, updateSession } from './records.ts';

type Particulars = Omit<Session, 'id' | 'title' | 'visible' | 'nativeId' | 'backend' | 'createdAt' | 'updatedAt'>;

/** The session that an order goes to: an existing one of its project, or a new one. */
export function sessionFor(store: Store, { scope, target, message }: AgentOrder): Session {
  if ('session' in target) {
    const session = findSession(store, target.session, scope);
    updateSession(store, session.id, {});
    return session;
  }
  const id = target.fork?.id ?? newSessionId();
  const now = new Date().toISOString();
  const session: Session = {
    ...particulars(id, scope, target),
    id,
    title: oneLine(message.trim(), 80),
    visible: target.visible ?? false,
    nativeId: null,
    backend: null,
    createdAt: now,
    updatedAt: now,
  };
  addSession(store, session);
  return session;
}

function particulars(id: string, { board, project, repository }: AgentOrder['scope'], target: NewSession): Particulars {
  const { workspace, permissions = target.launch?.permissions } = target;
  return {
    ...{ board, project, repository },
    agent: target.agent,
    model: target.model ?? null,
    reasoningEffort: target.reasoningEffort ?? null,
    branch: target.branch ?? (workspace === undefined ? ownBranch(id) : null),
    base: target.base ?? null,
    startsFrom: target.startsFrom ?? null,
    workspace: workspace === true ? '' : (workspace ?? null),
    launch: { ...target.launch, permissions },
    forkOf: target.fork?.of ?? null,
    forkPoint: target.fork?.point ?? null,
  };
}
