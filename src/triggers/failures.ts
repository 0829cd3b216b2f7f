import { isDiskFull, messageOf } from '../errors.ts';
import { postNotice } from '../runs/requests/notices.ts';
import type { Store } from '../store/store.ts';
import { setState } from './records.ts';
import { labelOf, type Trigger } from './trigger.ts';

/** Runs one trigger's share of a transaction. If that throws, it alone is undone, and this returns why. */
export function isolate(store: Store, work: () => void): string | undefined {
  return store.transaction(() => {
    store.run('SAVEPOINT one_trigger');
    try {
      work();
      store.run('RELEASE one_trigger');
      return undefined;
    } catch (error) {
      // A full disk is not the trigger's fault.
      if (isDiskFull(error)) throw error;
      store.run('ROLLBACK TO one_trigger');
      store.run('RELEASE one_trigger');
      return messageOf(error);
    }
  });
}

/** Counts a failure, and returns how many there have been in a row. Only the first leaves its notice. */
export function countFailure(store: Store, trigger: Trigger, problem: string | undefined): number {
  const sql = 'UPDATE triggers SET streak = streak + 1 WHERE id = ? RETURNING streak';
  const streak = store.get<{ streak: number }>(sql, trigger.id)?.streak ?? 0;
  if (streak === 1 && problem) notify(store, trigger, `failed. ${problem}`);
  return streak;
}

export function countSuccess(store: Store, { id }: Trigger): void {
  store.run('UPDATE triggers SET streak = 0 WHERE id = ? AND streak > 0', id);
}

/** Stops a trigger that cannot go on, and tells a person. */
export function halt(store: Store, trigger: Trigger, reason: string, state: 'failed' | 'paused' = 'failed'): void {
  setState(store, trigger.id, state, reason);
  const next = `When that is mended: vp ${trigger.kind} resume ${trigger.id}`;
  notify(store, trigger, `${state === 'paused' ? 'is paused' : 'has stopped'}. ${reason}\n${next}`);
}

export function notify(store: Store, trigger: Trigger, news: string): void {
  postNotice(store, { scope: trigger.scope, text: `The ${labelOf(trigger)} ${news}` });
}
