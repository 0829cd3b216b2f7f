import { describeRequest } from '../../runs/requests/wording.ts';
import type { Memory } from '../../store/memory.ts';
import { oneLine } from '../../text/plain.ts';
import type { WorkerEvent } from '../events.ts';
import { ruleOf } from '../outcome.ts';

/** What a person is told. */
export interface News {
  event: 'handed-over' | 'blocked' | 'question' | 'waiting' | 'paused';
  /** One line that says it all. */
  text: string;
  reason: string;
  task?: string;
  title?: string;
  branch?: string;
  until?: string;
  /** The id of the request that waits. */
  request?: string;
}

/** `toldPause` outlives the worker, since each run from cron may find the same fault anew. */
export function newsIn(event: WorkerEvent, toldPause: Memory<string>): News | undefined {
  if (event.type === 'paused') {
    const { reason, until, known } = event;
    const gist = reason.replace(/\d+/g, '');
    if (known || toldPause.read() === gist) return undefined;
    // The board's own pause is known to every later run, so only ours need remembering.
    if (until) toldPause.write(gist);
    return { event: 'paused', text: oneLine(`Paused: ${reason}`, 1000), reason, until };
  }
  if (event.type === 'asked') {
    const { task, request, until, kind } = event;
    const reason = describeRequest(event);
    const text = `${task || 'A run'} waits for ${kind === 'question' ? 'an answer' : 'permission'} (vp inbox, ${request}): ${reason}`;
    return { event: 'waiting', text: oneLine(text, 1000), reason, task: task || undefined, request, until };
  }
  if (event.type !== 'ended') return undefined;
  const { task, title, branch, reason, disposition, outcome } = event;
  if (!ruleOf({ kind: outcome }).pauses) toldPause.forget();
  const about = (kind: News['event'], what: string): News => {
    const text = oneLine(`${task} (${oneLine(title, 100)}) ${what}: ${reason}`, 1000);
    return { event: kind, text, reason, task, title, branch };
  };
  if (disposition === 'handed-over') return about('handed-over', 'is ready for review');
  if (disposition !== 'blocked') return undefined;
  return outcome === 'needs-input' ? about('question', 'has a question') : about('blocked', 'is blocked');
}
