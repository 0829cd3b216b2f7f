import { type Memory, memory } from '../store/memory.ts';
import { ringAll } from '../store/owners.ts';
import type { Store } from '../store/store.ts';
import { type Outcome, ruleOf } from './outcome.ts';
import type { Shift, WorkOptions } from './shift.ts';

export interface Pause {
  reason: string;
  /** When to try again, in epoch milliseconds. */
  until: number;
  /** False for a usage limit, which passes by itself. */
  fault: boolean;
  /** Found just now, and not read from the store. */
  fresh?: true;
}

interface StoredPause extends Pause {
  /** How many tries in a row have met the fault. */
  strikes: number;
  /** What the pause was about: the login, or the worker's settings. It is void once that changes. */
  stamp: string;
}

const FIRST_PROBE_MS = 60_000;
const SLOWEST_PROBE_MS = 3_600_000;
const SOONEST_RESET_MS = 1000;
const LATEST_RESET_MS = 8 * 86_400_000;

export type Pausable = Pick<Shift, 'store' | 'paths' | 'config'> & {
  agent: Pick<Shift['agent'], 'name' | 'loginStamp'>;
  options: Pick<WorkOptions, 'provider' | 'pollMs' | 'usageLimitWaitMs' | 'fingerprint'>;
  team: { seat: string };
};

/** The stored pause that holds for this worker now, if any. */
export function currentPause(shift: Pausable): Pause | undefined {
  const holding = (['login', 'worker'] as const).flatMap((scope) => {
    const pause = slot(shift, scope).read();
    if (!pause || pause.until <= Date.now()) return [];
    // A refreshed token is the same account, with the same limit.
    return pause.fault && pause.stamp !== stampOf(shift, scope) ? [] : pause;
  });
  return holding.sort((a, b) => b.until - a.until)[0];
}

/** The usage limit that the agent's login is at now, if any. */
export function limitOf(shift: Pausable): Pause | undefined {
  const pause = slot(shift, 'login').read();
  return pause && !pause.fault && pause.until > Date.now() ? pause : undefined;
}

/** Says when a pause that holds now is over. Another key's fault may replace its record, and that does not end it. */
export function watchPause(shift: Pausable, scope: 'login' | 'worker', { until, fault }: Pause): () => boolean {
  const stamp = stampOf(shift, scope);
  return () => until <= Date.now() || !slot(shift, scope).read() || (fault && stampOf(shift, scope) !== stamp);
}

/** Whether this worker's machine had a fault that no attempt has disproved yet. */
export function hadFault(shift: Pausable): boolean {
  return slot(shift, 'worker').read() !== undefined;
}

/** For work that got through while its machine's pause still held. */
export function forgetFault(shift: Pausable): void {
  if (hadFault(shift)) slot(shift, 'worker').forget();
}

/** Stores the pause that an outcome calls for, or clears the record of a fault that the outcome disproves. */
export function notePause(shift: Pausable, outcome: Outcome): void {
  const { pauses: scope, action, report } = ruleOf(outcome);
  if (!scope) {
    if (report !== 'done' && action !== 'fail') return;
    // Another worker on the login may have just met its limit, and that pause stands.
    for (const kept of [slot(shift, 'login'), slot(shift, 'worker')]) {
      if ((kept.read()?.until ?? Number.POSITIVE_INFINITY) <= Date.now()) kept.forget();
    }
    return;
  }
  const { pollMs = FIRST_PROBE_MS, usageLimitWaitMs } = shift.options;
  const fault = outcome.kind !== 'usage-limit';
  const last = slot(shift, scope).read();
  // Slots that meet one fault together have made one try.
  const strikes = fault ? Math.max(1, (last?.strikes ?? 0) + (last && last.until > Date.now() ? 0 : 1)) : 0;
  const resetsIn = (outcome.resetsAt ?? 0) - Date.now();
  const limitMs = resetsIn >= SOONEST_RESET_MS ? Math.min(resetsIn, LATEST_RESET_MS) : usageLimitWaitMs;
  const probeMs = Math.min(Math.min(pollMs, FIRST_PROBE_MS) * 2 ** (strikes - 1), SLOWEST_PROBE_MS);
  const until = Date.now() + (fault ? probeMs : limitMs);
  slot(shift, scope).write({ reason: outcome.reason, until, fault, strikes, stamp: stampOf(shift, scope) });
}

/** Lifts the stored pauses, all or those of one login, and wakes the workers. */
export async function liftPauses(store: Store, login?: { profile: string; agent: string }): Promise<void> {
  const path = login ? ['pause', 'login', login.profile, login.agent] : ['pause'];
  const prefix = `${JSON.stringify(path).slice(0, -1)},`;
  store.run('DELETE FROM memory WHERE key > ? AND key < ?', prefix, `${prefix}~`);
  await ringAll(store);
}

function slot(
  { store, paths, config, agent, options, team }: Pausable,
  scope: 'login' | 'worker',
): Memory<StoredPause> {
  const path = scope === 'login' ? [config.profile, agent.name, options.provider ?? '', paths.config] : [team.seat];
  return memory(store, 'pause', scope, ...path);
}

function stampOf({ agent, options }: Pausable, scope: 'login' | 'worker'): string {
  return scope === 'login' ? agent.loginStamp() : options.fingerprint;
}

/** The stored pauses that have not run out. `login` is absent for a fault of one worker's machine or settings. */
export function storedPauses(store: Store): (Pause & { login?: { profile: string; agent: string } })[] {
  const rows = store.all<{ key: string; value: string }>(
    `SELECT * FROM memory WHERE key > '["pause",' AND key < '["pause",~'`,
  );
  return rows.flatMap(({ key, value }) => {
    const [, scope, profile = '', agent = '']: string[] = JSON.parse(key);
    const { reason, until, fault }: Pause = JSON.parse(value);
    return until > Date.now() ? { reason, until, fault, ...(scope === 'login' && { login: { profile, agent } }) } : [];
  });
}
