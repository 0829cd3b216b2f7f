import type { Board } from '../../board/board.ts';
import { loadConfig } from '../../config/load.ts';
import { findPaths } from '../../config/paths.ts';
import { findCheckout } from '../../git/checkout.ts';
import { openBoard } from '../../host/board.ts';
import { Store } from '../../store/store.ts';
import { warn } from '../output.ts';
import type { BoardFlags } from './options.ts';

/** Runs one planning command on the configured board. `root` is the checkout that holds the current folder. */
export async function withBoard(
  flags: BoardFlags,
  work: (board: Board, root: string | undefined, store: Store) => Promise<void>,
): Promise<void> {
  const paths = findPaths();
  const root = await findCheckout(process.cwd());
  const { config, notices } = loadConfig(paths, root);
  for (const notice of notices) warn(notice);
  const store = new Store(paths.state);
  try {
    const board = await openBoard({ ...config.board, url: flags.boardUrl ?? config.board.url }, store);
    await work(board, root, store).finally(() => board.close());
  } finally {
    store.close();
  }
}
