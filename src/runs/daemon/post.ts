import { type Memory, memory } from '../../store/memory.ts';
import { ring } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';

/**
 * Who the daemon is. It is kept in the store, so that leaving and enqueueing are ordered by its transactions:
 * either the daemon sees the new run, or the command sees that there is no daemon. A dead daemon's post stays behind.
 */
export interface Post {
  owner: string;
  pid: number;
  startedAt: string;
  onDemand: boolean;
  configDirectory: string;
  /** It takes no more work. */
  stopping?: boolean;
  /** The owner id of a daemon that waits to take over. */
  successor?: string;
}

export function postOf(store: Store): Memory<Post> {
  return memory(store, 'daemon');
}

export function readPost(store: Store): Post | undefined {
  return postOf(store).read();
}

/** Rings the daemon, and returns its post if it is alive. */
export async function liveDaemon(store: Store): Promise<Post | undefined> {
  const post = readPost(store);
  return post && (await ring(store, post.owner)) ? post : undefined;
}

/** Changes the post. False when it is no longer that owner's. */
export function amendPost(store: Store, owner: string, change: Partial<Post>): boolean {
  return store.transaction(() => {
    const post = readPost(store);
    if (post?.owner === owner) postOf(store).write({ ...post, ...change });
    return post?.owner === owner;
  });
}

/** Whether a run is queued or live, a follow-up is owed, or an interrupted turn's work is not saved yet. */
export function hasWork(store: Store): boolean {
  const sql = `SELECT 1 FROM runs WHERE finishedAt IS NULL AND queued
    UNION ALL SELECT 1 FROM runs WHERE owed UNION ALL SELECT 1 FROM sessions WHERE unsaved LIMIT 1`;
  return store.get(sql) !== undefined;
}
