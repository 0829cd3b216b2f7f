import { messageOf } from '../errors.ts';
import { Claims } from './claims.ts';
import { diskProblem } from './disk.ts';
import { currentPause, hadFault, notePause, type Pause } from './pauses.ts';
import { RepositoryRefusal, type Shift, type Site } from './shift.ts';

const LOOK_AGAIN_MS = 30_000;

/** What stands in the way of a claim now. It costs no attempt and starts no agent. */
export async function findObstacle(shift: Shift, signal: AbortSignal): Promise<Pause | undefined> {
  const stored = currentPause(shift);
  if (stored) return stored;
  try {
    const site = (await shift.sites.usual(signal)) ?? (hadFault(shift) ? await nextSite(shift, signal) : undefined);
    const reason =
      shift.agent.missingLogin() ?? diskProblem([shift.paths.state, ...(site ? [site.worktrees.settings.folder] : [])]);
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

/** Readies the repository of the card that would be claimed next. It stands in for a worker that has none of its own. */
export async function nextSite(shift: Shift, signal: AbortSignal): Promise<Site | undefined> {
  // The claim itself will meet, and handle, any trouble with the board or the card.
  const next = await new Claims(shift).peek().catch(() => undefined);
  if (!next?.claimed) return undefined;
  return shift.sites.open(shift.sites.pathFor(next), signal).catch((error: unknown) => {
    if (error instanceof RepositoryRefusal) return undefined;
    throw error;
  });
}
