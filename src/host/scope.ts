import type { Config } from '../config/config.ts';
import { callerOf } from '../runs/caller.ts';
import type { Scope } from '../runs/scope.ts';
import type { Store } from '../store/store.ts';
import { workspaceAt } from '../workspaces/registered/records.ts';
import { findOrCreateProject, openBoard } from './board.ts';
import { requireCheckout } from './errand.ts';

/**
 * The project that a command acts in: a calling agent's own, else the one named, else the repository's.
 * `approve` may refuse a person's repository before a project is made for it.
 */
export async function findScope(
  store: Store,
  config: Config,
  flags: { project?: string; repo?: string },
  approve?: (root: string) => Promise<void>,
): Promise<Scope> {
  const caller = callerOf(store);
  if (caller) return caller.scope;
  const { root } = await requireCheckout(flags.repo);
  await approve?.(root);
  const board = await openBoard(config.board, store);
  try {
    const registered = workspaceAt(store, root);
    const key = flags.project ?? (registered?.board === board.id ? registered.project : undefined);
    return { board: board.id, project: (await findOrCreateProject(board, key, root)).key, repository: root };
  } finally {
    await board.close();
  }
}
