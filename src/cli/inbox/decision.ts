import type { Board } from '../../board/board.ts';
import type { Decision } from '../../board/requests.ts';
import { findPaths } from '../../config/paths.ts';
import { wakeDaemon } from '../../runs/daemon/wake.ts';
import type { Decided } from '../../runs/requests/decide.ts';
import { decideInInbox } from '../../runs/requests/inbox.ts';
import { syncInbox } from '../../runs/requests/sync.ts';
import type { Store } from '../../store/store.ts';
import type { BoardFlags } from '../board/options.ts';
import { withBoard } from '../board/with-board.ts';
import { print, printJson } from '../output.ts';

export const ID_HELP = "the request's id, or its first four characters";

/** Records one decision, sets going what waited for it, and says so. */
export function takeDecision(
  reference: string,
  decision: Decision,
  flags: BoardFlags,
  describe: (decided: Decided) => string,
): Promise<void> {
  return withBoard(flags, async (board, _root, store) => {
    const decided = await decideInInbox(store, board, reference, decision);
    if (flags.json) printJson(decided.item);
    else print(describe(decided));
    if (decided.effect === 'session') {
      await wakeDaemon(findPaths(), store);
      await tellBoard(store, board);
    }
  });
}

/** For requests that no run waits for. If the board is away, a daemon or a later command tells it. */
export async function tellBoard(store: Store, board: Board): Promise<void> {
  if (await syncInbox(store, board).catch(() => false)) await wakeDaemon(findPaths(), store);
}

export function describeAnswer({ item, effect }: Decided): string {
  if (effect === 'card')
    return `${item.taskKey} has your answer, and is unblocked. The next worker carries on with it.`;
  if (effect === 'session') return 'Your answer is queued, and resumes the session. Follow it with: vp task list';
  return `${item.taskKey ? `The agent of ${item.taskKey}` : 'The agent'} has your answer.`;
}
