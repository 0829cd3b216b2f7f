import type { Config } from '../config/config.ts';
import { callerOf } from '../runs/caller.ts';
import type { Scope } from '../runs/scope.ts';
import type { Store } from '../store/store.ts';
import { findOrCreateProject, openBoard } from './board.ts';
import { requireCheckout } from './errand.ts';

/** The project that a command acts in: a calling agent's own, else the one named, else the repository's. */
export async function findScope(
  store: Store,
  config: Config,
  flags: { project?: string; repo?: string },
): Promise<Scope> {
  const caller = callerOf(store);
  if (caller) return caller.scope;
  const { root } = await requireCheckout(flags.repo);
  const board = await openBoard(config.board, store);
  try {
    return { board: board.id, project: (await findOrCreateProject(board, flags.project, root)).key, repository: root };
  } finally {
    await board.close();
  }
}
