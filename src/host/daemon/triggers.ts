import type { Board } from '../../board/board.ts';
import { loadConfig } from '../../config/load.ts';
import { UserError } from '../../errors.ts';
import { hasTriggerWork, runTriggers } from '../../triggers/loop.ts';
import { settleRun } from '../../triggers/settle.ts';
import type { Trigger } from '../../triggers/trigger.ts';
import { openBoard } from '../board.ts';
import { withStage } from './commands.ts';
import type { DaemonContext, Duty } from './context.ts';

export function startTriggers(context: DaemonContext): Duty {
  const { store, signal } = context;
  const loop = runTriggers({
    store,
    signal,
    keepDays: context.config.logs.keepDays,
    dispatch: () => context.dispatch(),
    withStage: (...request) => withStage(context, 'waiter', ...request),
    withBoard: (trigger, use) => withBoardOf(context, trigger, use),
    onTrouble: (text) => context.emit({ type: 'notice', text }),
  });
  const stopListening = context.owner.onRing(loop.ring);
  context.onRunEnded((run) => {
    if (!run.triggerId) return;
    settleRun(store, run);
    loop.wake();
  });
  return {
    busy: () => hasTriggerWork(store),
    close() {
      stopListening();
      return loop.done;
    },
  };
}

/** The config is read anew, so that a mended token counts at the next try. */
async function withBoardOf(
  { paths, store, signal }: DaemonContext,
  { scope }: Trigger,
  use: (board: Board) => Promise<void>,
): Promise<void> {
  const board = await openBoard(scope.board === 'embedded' ? {} : loadConfig(paths, undefined).config.board, store);
  const abandon = (): void => void board.close().catch(() => {});
  signal.addEventListener('abort', abandon);
  try {
    signal.throwIfAborted();
    // A token is for the configured board alone.
    if (board.id !== scope.board)
      throw new UserError(`It is for ${scope.board}. Set board.url and board.token in config.yaml to that board's.`);
    await use(board);
  } finally {
    signal.removeEventListener('abort', abandon);
    abandon();
  }
}
