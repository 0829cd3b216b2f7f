import type { Config } from '../../../config/config.ts';
import type { Session } from '../../../runs/sessions/records.ts';

/** Why runs like this one should stay queued for a while. */
export interface Rest {
  about: 'login' | 'machine' | 'checkout';
  waiting: string;
  /** What a person has to mend, with the fix. */
  fault?: string;
  /** In epoch milliseconds. */
  until: number;
  isOver(): boolean;
}

/** What a run shares with the others that each kind of rest would hold up. */
export type Likeness = Record<Rest['about'], string>;

export type Traits = Pick<
  Session,
  'agent' | 'model' | 'board' | 'project' | 'repository' | 'workspace' | 'branch' | 'launch'
>;

export function likenessOf(session: Traits, config: Config): Likeness {
  const { agent, model, board, project, repository, workspace, branch } = session;
  const { profile = config.profile, provider, sandbox, network, overlay, worktreeDir, variables } = session.launch;
  const login = [agent, profile, provider];
  return {
    // The variables may hold a key of their own.
    login: JSON.stringify([...login, variables]),
    machine: JSON.stringify([...login, model, repository, sandbox, network, overlay, worktreeDir]),
    checkout: JSON.stringify([board, project, workspace, branch]),
  };
}

/** The rests that hold now. */
export class Rests {
  readonly #rests = new Map<string, Rest & { since: string }>();
  /** When each session last met a fault of the machine. */
  readonly #faulted = new Map<string, number>();

  get size(): number {
    return this.#rests.size;
  }

  add(rest: Rest, likeness: Likeness, sessionId: string): void {
    this.#rests.set(likeness[rest.about], { ...rest, since: new Date().toISOString() });
    if (rest.about === 'machine') this.#faulted.set(sessionId, Date.now());
  }

  /** A run that came after a machine's fault gets a try, since whoever sent it may have just mended that. */
  holding(likeness: Likeness, createdAt: string): Rest | undefined {
    const machine = this.#rests.get(likeness.machine);
    if (machine && createdAt <= machine.since) return machine;
    return this.#rests.get(likeness.login) ?? this.#rests.get(likeness.checkout);
  }

  drop(which: (rest: Rest) => boolean): void {
    for (const [key, rest] of this.#rests) if (which(rest)) this.#rests.delete(key);
  }

  /** The sessions that met a fault go last, so that one whose own fault it was cannot hold the others for ever. */
  inTurn<Queued extends { sessionId: string }>(queued: Queued[]): Queued[] {
    if (queued.length === 0) this.#faulted.clear();
    const rank = ({ sessionId }: Queued): number => this.#faulted.get(sessionId) ?? 0;
    return this.#faulted.size === 0 ? queued : queued.toSorted((a, b) => rank(a) - rank(b));
  }

  msUntilDue(): number {
    return Math.max(1, Math.min(...[...this.#rests.values()].map(({ until }) => until - Date.now())));
  }
}
