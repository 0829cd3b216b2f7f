import { inspectConfig } from '../../config/load.ts';
import { findPaths } from '../../config/paths.ts';
import { warn } from '../output.ts';
import { withStore } from './with-store.ts';

/** Runs a command on the embedded board's projects or tokens, and says so when other commands use another board. */
export function withEmbedded(work: Parameters<typeof withStore>[0]): Promise<void> {
  if (inspectConfig(findPaths()).config.board.url) {
    warn("This command uses this machine's embedded board, not the one that board.url or VP_BOARD_URL names.");
  }
  return withStore(work);
}
