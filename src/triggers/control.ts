// What commands do to triggers. The daemon is rung afterwards.
import { randomBytes } from 'node:crypto';
import { UserError } from '../errors.ts';
import type { Store } from '../store/store.ts';
import { fire } from './fire.ts';
import { type Firing, latestFirings, openFirings } from './firings.ts';
import {
  IN_FLIGHT,
  IN_SCOPE,
  insertTrigger,
  readTrigger,
  saveDefinition,
  scopeValues,
  selectTriggers,
  setNext,
  setState,
} from './records.ts';
import { firstTime, obstacleTo, timingOf } from './schedules.ts';
import { type Definition, iso, labelOf, type Trigger } from './trigger.ts';
import { rearm } from './watches.ts';

/** In one project, counting all but those that have finished and have nothing in flight. */
export const MOST_BY_AGENTS = 20;

export type Draft = Pick<Trigger, 'kind' | 'name' | 'scope'> & Definition;

export function addTrigger(store: Store, draft: Draft): Trigger {
  const id = randomBytes(4).toString('hex');
  return store.transaction(() => {
    insertTrigger(store, { ...draft, id });
    return activate(store, readTrigger(store, id) as Trigger);
  });
}

/** An active watch's waiter starts again. A one-off that has fired is due again only if it has a new time. */
export function updateTrigger(store: Store, was: Trigger, draft: Draft): Trigger {
  const trigger = { ...was, ...draft };
  const { id, timing, waiting } = trigger;
  saveDefinition(store, trigger);
  if (trigger.action?.kind !== 'card') store.run('UPDATE triggers SET openCard = NULL WHERE id = ?', id);
  const retimed = JSON.stringify(timing) !== JSON.stringify(was.timing);
  if (retimed && (was.state === 'active' || was.state === 'finished')) return activate(store, trigger);
  store.run('UPDATE triggers SET revision = revision + 1 WHERE id = ?', id);
  if (waiting?.lifetimeMs !== was.waiting?.lifetimeMs) startLifetime(store, trigger);
  rearm(store, id);
  return readTrigger(store, id) as Trigger;
}

export function pauseTrigger(store: Store, trigger: Trigger): Trigger {
  if (trigger.state === 'finished')
    throw new UserError(`The ${labelOf(trigger)} has finished, so there is nothing to pause.`);
  if (trigger.state === 'active') setState(store, trigger.id, 'paused', null);
  return readTrigger(store, trigger.id) as Trigger;
}

export function resumeTrigger(store: Store, trigger: Trigger): Trigger {
  if (trigger.state === 'active') return trigger;
  if (trigger.state === 'finished' && trigger.kind === 'schedule') {
    throw new UserError(
      `The ${labelOf(trigger)} has finished. Give it a new time: vp schedule update ${trigger.id} --at TIME`,
    );
  }
  return activate(store, trigger);
}

/** Fires a schedule now, whatever its state. Its own times stay as they are. */
export function runNow(store: Store, schedule: Trigger): Firing {
  const obstacle = obstacleTo(store, schedule);
  if (obstacle) throw new UserError(`The ${labelOf(schedule)} cannot run again yet. ${obstacle}`);
  fire(store, schedule, { cause: 'manual', dueAt: iso(Date.now()) });
  requireRoom(store, schedule);
  return latestFirings(store, schedule.id, 1)[0] as Firing;
}

/** Returns the runs that it started and that have not ended. They go on. */
export function removeTrigger(store: Store, { id }: Trigger): string[] {
  const live = openFirings(store, id).flatMap(({ runId }) => runId ?? []);
  store.run('DELETE FROM firings WHERE triggerId = ?', id);
  store.run('DELETE FROM triggers WHERE id = ?', id);
  return live;
}

export function forgetFinished(store: Store, keepDays: number): void {
  const clause = `state = 'finished' AND plannedAt < ? AND NOT ${IN_FLIGHT}`;
  const old = (): Trigger[] => selectTriggers(store, clause, iso(Date.now() - keepDays * 86_400_000));
  if (old().length > 0) store.transaction(() => old().map((trigger) => removeTrigger(store, trigger)));
}

function activate(store: Store, trigger: Trigger): Trigger {
  const { id } = trigger;
  setState(store, id, 'active', null);
  store.run('UPDATE triggers SET streak = 0 WHERE id = ?', id);
  requireRoom(store, trigger);
  if (trigger.kind === 'schedule') setNext(store, id, firstTime(timingOf(trigger)));
  startLifetime(store, trigger);
  rearm(store, id, 0);
  return readTrigger(store, id) as Trigger;
}

function startLifetime(store: Store, { id, waiting }: Trigger): void {
  const end = waiting?.lifetimeMs ? iso(Date.now() + waiting.lifetimeMs) : null;
  store.run('UPDATE triggers SET expiresAt = ? WHERE id = ?', end, id);
}

function requireRoom(store: Store, { scope, maker }: Trigger): void {
  const sql = `SELECT COUNT(*) AS made FROM triggers
    WHERE ${IN_SCOPE} AND definition ->> 'maker' NOTNULL AND (state != 'finished' OR ${IN_FLIGHT})`;
  if (!maker || (store.get<{ made: number }>(sql, ...scopeValues(scope))?.made ?? 0) <= MOST_BY_AGENTS) return;
  throw new UserError(
    `Agents may keep ${MOST_BY_AGENTS} schedules and watches in a project, and this one has that many. ` +
      'Remove one first: `vp schedule list` and `vp watch list` show them.',
  );
}
