import { join } from 'node:path';
import { type Memory, memory } from '../store/memory.ts';
import { digest } from '../text/digest.ts';
import { removeSmallTree } from '../workspaces/remove-tree.ts';
import type { Shift } from './shift.ts';

/** How far the agent got with a card, kept while its attempts end for reasons that are not the card's. */
export interface Progress {
  /** The agent's native session, and whose it is. */
  session?: { id: string; agent: string };
  finished?: {
    summary: string;
    /** Of the card's text, which may have been edited since. */
    brief: string;
    /** The branch before the turn. */
    from: string;
    /** How many attempts have ended with this work failing verify. */
    failures?: number;
  };
}

export function progressOf({ store, board }: Shift, taskId: string): Memory<Progress> {
  return memory(store, 'progress', board.id, taskId);
}

export function sessionDirectory({ paths, board }: Shift, taskId: string): string {
  return join(paths.state, 'sessions', digest(board.id, taskId));
}

export async function forgetProgress(shift: Shift, taskId: string): Promise<void> {
  progressOf(shift, taskId).forget();
  await removeSmallTree(sessionDirectory(shift, taskId));
}
