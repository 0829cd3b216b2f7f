import { UserError } from '../errors.ts';
import type { Store } from '../store/store.ts';
import { firstTick, type Ticks, ticksOf } from './cron.ts';
import { countFailure, halt, isolate } from './failures.ts';
import { fire } from './fire.ts';
import { openFirings, recordFiring, recordSkip } from './firings.ts';
import { IN_FLIGHT, selectTriggers, setNext, setState } from './records.ts';
import { reckon } from './ticks.ts';
import { iso, type Timing, type Trigger } from './trigger.ts';

// Other processes wait for the store while a batch is written.
const BATCH = 250;
const MOST_REFUSALS = 3;

/** As in cron, a clock that goes back further than this was wrong before, and schedules follow it at once. */
const CORRECTION_MS = 3 * 3_600_000;

// A one-off is never skipped, so it waits for a run that was started by hand.
const READY = `kind = 'schedule' AND state = 'active' AND NOT (definition ->> '$.timing.at' NOTNULL AND ${IN_FLIGHT})`;

/** Fires what is due. Each firing, its run and its schedule's next time are written together, or not at all. */
export function fireDue(store: Store): void {
  const due = (): Trigger[] =>
    selectTriggers(store, `${READY} AND nextAt <= ? ORDER BY nextAt LIMIT ${BATCH}`, iso(Date.now()));
  const known = new Map<string, Ticks>();
  function ticksFor(cron: string, timezone: string): Ticks {
    const key = `${timezone} ${cron}`;
    return known.get(key) ?? (known.set(key, ticksOf(cron, timezone)).get(key) as Ticks);
  }
  while ((nextDue(store) ?? Number.POSITIVE_INFINITY) <= Date.now()) {
    const taken = store.transaction(() => {
      const schedules = due();
      for (const schedule of schedules) guard(store, schedule, () => advance(store, schedule, ticksFor));
      return schedules.length;
    });
    if (taken === 0) break;
  }
}

export function nextDue(store: Store): number | undefined {
  const sql = `SELECT nextAt FROM triggers WHERE ${READY} AND nextAt NOTNULL ORDER BY nextAt LIMIT 1`;
  const first = store.get<{ nextAt: string }>(sql);
  return first && Date.parse(first.nextAt);
}

export function firstTime(timing: Timing): number {
  return timing.cron === undefined ? Date.parse(timing.at) : firstTick(timing.cron, timing.timezone, Date.now());
}

export function followCorrectedClock(store: Store): void {
  const stale = (): Trigger[] =>
    selectTriggers(store, "kind = 'schedule' AND state = 'active' AND plannedAt > ?", iso(Date.now() + CORRECTION_MS));
  if (stale().length === 0) return;
  store.transaction(() => {
    for (const each of stale()) guard(store, each, () => setNext(store, each.id, firstTime(timingOf(each))));
  });
}

/** Why a schedule cannot fire now, if it cannot. Only a person's messages may line up behind a live turn. */
export function obstacleTo(store: Store, { id, command, maker }: Trigger): string | undefined {
  for (const { runId, status } of openFirings(store, id)) {
    if (status === 'planning') return 'Its last card has not reached the board yet.';
    if (store.get("SELECT 1 FROM runs WHERE id = ? AND status = 'queued'", runId))
      return `Run ${runId} has not started yet.`;
    if (command || maker) return `Run ${runId} has not ended yet.`;
  }
  return undefined;
}

function advance(store: Store, schedule: Trigger, ticksFor: typeof ticksOf): void {
  const { id, nextAt } = schedule;
  const { cron, timezone } = timingOf(schedule);
  const due = Date.parse(nextAt ?? '');
  if (cron === undefined) {
    fire(store, schedule, { cause: 'tick', dueAt: iso(due) });
    setState(store, id, 'finished', 'It has fired.');
    return;
  }
  const { fire: tick, missed, next } = reckon(ticksFor(cron, timezone), due, Date.now());
  if (missed > 0) {
    const detail = 'The daemon was not running, or the machine was asleep.';
    recordFiring(store, id, { cause: 'tick', status: 'missed', dueAt: iso(due), count: missed, detail });
  }
  if (next === undefined) setState(store, id, 'finished', 'No later date fits it.');
  else setNext(store, id, next);
  if (tick !== undefined) fireTick(store, schedule, iso(tick));
}

function fireTick(store: Store, schedule: Trigger, dueAt: string): void {
  const { id } = schedule;
  // After the clock was put back, a tick comes round again.
  if (store.get("SELECT 1 FROM firings WHERE triggerId = ? AND dueAt = ? AND status != 'missed'", id, dueAt)) return;
  const occasion = { cause: 'tick', dueAt } as const;
  const obstacle = obstacleTo(store, schedule);
  const refusal = isolate(store, () =>
    obstacle ? recordSkip(store, id, occasion, obstacle) : fire(store, schedule, occasion),
  );
  if (refusal === undefined) return;
  recordFiring(store, id, { ...occasion, status: 'failed', detail: refusal });
  if (countFailure(store, schedule, refusal) >= MOST_REFUSALS) halt(store, schedule, refusal, 'paused');
}

function guard(store: Store, schedule: Trigger, work: () => void): void {
  const problem = isolate(store, work);
  if (problem === undefined) return;
  recordFiring(store, schedule.id, { cause: 'tick', status: 'failed', dueAt: iso(Date.now()), detail: problem });
  halt(store, schedule, problem);
}

export function timingOf({ timing }: Trigger): Timing {
  if (timing?.cron ?? timing?.at) return timing as Timing;
  throw new UserError('It has no time. Give it one with `vp schedule update`.');
}
