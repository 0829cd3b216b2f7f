import { ring } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';
import { readPost } from '../daemon/post.ts';
import { type Run, readRun } from '../records.ts';
import { CANCELLED, endRun } from './states.ts';

const DESCENDANTS = `WITH RECURSIVE family (id) AS (
    SELECT ?1 UNION SELECT runs.id FROM runs JOIN family ON runs.parentRunId = family.id
  ) SELECT id, finishedAt IS NULL AS live FROM family JOIN runs USING (id) WHERE id != ?1 AND (finishedAt IS NULL OR owed)`;

/** Cancels a run and all that it delegated, and returns how many those were. A live run ends once its owner has stopped it. */
export async function cancelRun(store: Store, id: string): Promise<number> {
  const { owners, delegated } = markCancelled(store, id);
  // Even a daemon that was stopped is not started for this: what is owed keeps until it is.
  const daemon = readPost(store)?.owner;
  await Promise.all([...new Set(daemon ? [...owners, daemon] : owners)].map((owner) => ring(store, owner)));
  return delegated;
}

/** The same, for a caller that tells the owners itself. */
export function markCancelled(store: Store, id: string): { owners: string[]; delegated: number } {
  return store.transaction(() => {
    const descendants = store.all<{ id: string; live: number }>(DESCENDANTS, id);
    // Their callbacks would wake the very session that was stopped.
    for (const child of descendants) store.run('UPDATE runs SET callbackSessionId = NULL WHERE id = ?', child.id);
    const owners = [{ id }, ...descendants].flatMap((each) => cancelOne(store, readRun(store, each.id)));
    return { owners, delegated: descendants.filter(({ live }) => live).length };
  });
}

/** Cancels a run only if it has not begun. */
export function withdraw(store: Store, id: string): boolean {
  return store.transaction(() => {
    const run = readRun(store, id);
    if (run?.status === 'queued') cancelOne(store, run);
    return run?.status === 'queued';
  });
}

/** Returns the owner that has to act, if any. */
function cancelOne(store: Store, run: Run | undefined): string[] {
  if (!run || run.finishedAt !== null) return [];
  store.run('UPDATE runs SET cancelRequested = 1, turnRunId = NULL WHERE id = ?', run.id);
  // A message that joined a turn leaves it, and the turn goes on for the others.
  if (run.status === 'running' && run.turnRunId === null) return [run.owner];
  endRun(store, run.id, CANCELLED);
  return [];
}
