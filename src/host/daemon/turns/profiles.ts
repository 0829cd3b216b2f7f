import { messageOf } from '../../../errors.ts';
import { acquireProfileLock } from '../../../runs/profile-lock.ts';
import type { Lock } from '../../../store/lock.ts';
import type { DaemonContext } from '../context.ts';

interface Claim {
  giveUp: AbortController;
  lock?: Lock;
  /** A run has the lock. */
  inUse?: boolean;
  holder?: string;
  failure?: string;
  /** Asked for since the last `tidy`. */
  wanted: boolean;
}

/** The daemon's places in the queues for profile locks. A run that waits here holds nothing else. */
export class Profiles {
  readonly #context: DaemonContext;
  readonly #claims = new Map<string, Claim>();

  constructor(context: DaemonContext) {
    this.#context = context;
  }

  /** The lock for one run, or why there is none yet. The daemon is dispatched when that changes. */
  take(profile: string): Lock | { waiting: string | null } {
    const claim = this.#claims.get(profile) ?? this.#queueUp(profile);
    claim.wanted = true;
    const { lock, inUse, holder, failure } = claim;
    if (failure) return { waiting: `the lock of the profile ${profile} cannot be taken: ${failure}` };
    if (inUse) return { waiting: `another run is using the profile ${profile}` };
    if (!lock) return { waiting: holder ? `${holder} is using the profile ${profile}` : null };
    claim.inUse = true;
    // Given up after each run, so that a worker that waits gets its turn.
    return { release: () => this.#drop(profile, claim) };
  }

  /** For a run on a borrowed lock: it takes the lock over if its parent ends first. */
  standBy(profile: string): Lock {
    const giveUp = new AbortController();
    const request = { holder: 'the daemon', signal: giveUp.signal, onWait() {} };
    const taking = acquireProfileLock(this.#context.paths, profile, request).catch(() => undefined);
    return {
      release() {
        giveUp.abort();
        void taking.then((lock) => lock?.release());
      },
    };
  }

  /** After a pass: gives up the places that no run wants any more. */
  tidy(): void {
    for (const [profile, claim] of this.#claims) {
      if (!claim.inUse && !claim.wanted) this.#drop(profile, claim);
      claim.wanted = false;
    }
  }

  forgetFailures(): void {
    for (const [profile, claim] of this.#claims) if (claim.failure) this.#drop(profile, claim);
  }

  close(): void {
    for (const [profile, claim] of this.#claims) this.#drop(profile, claim);
  }

  #queueUp(profile: string): Claim {
    const { paths, dispatch } = this.#context;
    const claim: Claim = { giveUp: new AbortController(), wanted: true };
    const { signal } = claim.giveUp;
    this.#claims.set(profile, claim);
    function onWait(holder: string): void {
      claim.holder = holder;
      dispatch();
    }
    acquireProfileLock(paths, profile, { holder: 'the daemon', signal, onWait })
      .then((lock) => (signal.aborted ? lock.release() : Object.assign(claim, { lock })))
      .catch((error: unknown) => Object.assign(claim, { failure: messageOf(error) }))
      .finally(dispatch);
    return claim;
  }

  #drop(profile: string, claim: Claim): void {
    if (this.#claims.get(profile) === claim) this.#claims.delete(profile);
    claim.giveUp.abort();
    claim.lock?.release();
  }
}
