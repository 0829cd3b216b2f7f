import { messageOf } from '../errors.ts';
import { Claims } from './claims.ts';
import { diskProblem } from './disk.ts';
import { currentPause, hadFault, notePause, type Pause } from './pauses.ts';
import { RepositoryRefusal, type Shift } from './shift.ts';

const LOOK_AGAIN_MS = 30_000;

/** What stands in the way of a claim now. It costs no attempt and starts no agent. */
export async function findObstacle(shift: Shift, signal: AbortSignal): Promise<Pause | undefined> {
  const stored = currentPause(shift);
  if (stored) return stored;
  try {
    if (!(await shift.sites.usual(signal)) && hadFault(shift)) await openNextSite(shift, signal);
    const reason = shift.agent.missingLogin() ?? diskProblem([shift.paths.state, ...shift.sites.folders()]);
    if (reason) return { reason, until: Date.now() + LOOK_AGAIN_MS, fault: true, fresh: true };
    shift.store.keepReserve();
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    notePause(shift, { kind: 'machine-fault', reason: messageOf(error) });
    const pause = currentPause(shift);
    return pause && { ...pause, fresh: true };
  }
}

/** With no repository of its own, a worker tries its flags and its machine on that of the card it would claim. */
export async function openNextSite(shift: Shift, signal: AbortSignal): Promise<void> {
  // The claim itself will meet, and handle, any trouble with the board or the card.
  const next = await new Claims(shift).peek().catch(() => undefined);
  if (!next?.claimed) return;
  await shift.sites.open(shift.sites.pathFor(next), signal).catch((error: unknown) => {
    if (!(error instanceof RepositoryRefusal)) throw error;
  });
}
