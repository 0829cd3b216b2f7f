import { messageOf } from '../errors.ts';
import { diskProblem } from './disk.ts';
import { currentPause, notePause, type Pause } from './pauses.ts';
import type { Shift } from './shift.ts';

const LOOK_AGAIN_MS = 30_000;

/** What stands in the way of a claim now. It costs no attempt and starts no agent. */
export async function findObstacle(shift: Shift, signal: AbortSignal): Promise<Pause | undefined> {
  const stored = currentPause(shift);
  if (stored) return stored;
  try {
    const site = await shift.sites.usual(signal);
    const reason =
      shift.agent.missingLogin() ?? diskProblem([shift.paths.state, ...(site ? [site.worktrees.settings.folder] : [])]);
    if (reason) return { reason, until: Date.now() + LOOK_AGAIN_MS, fault: true };
    shift.store.keepReserve();
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    notePause(shift, { kind: 'machine-fault', reason: messageOf(error) });
    return currentPause(shift);
  }
}
