// What each ending of a waiter does to its watch. Each function belongs in the caller's transaction.
import { lastLines } from '../runs/excerpt.ts';
import type { Store } from '../store/store.ts';
import { halt, isolate, notify } from './failures.ts';
import { act, tell } from './fire.ts';
import { type Occasion, recordFiring } from './firings.ts';
import { IN_FLIGHT, setNext, setState } from './records.ts';
import { iso, labelOf, type Trigger } from './trigger.ts';

export const REARM_MS = 5000;

const BREAKER = { events: 6, windowMs: 60_000, shownCharacters: 2000 };

/** Accepts an event: its follow-up and the count of deliveries are written together. */
export function acceptEvent(store: Store, watch: Trigger, runId: string, stdout: string): void {
  const now = Date.now();
  const occasion = takeRun(store, watch, 'event', runId);
  const row = store.get<{ recentEvents: string }>('SELECT recentEvents FROM triggers WHERE id = ?', watch.id);
  const earlier = JSON.parse(row?.recentEvents ?? '[]') as number[];
  const recent = [...earlier.filter((at) => at <= now && at > now - BREAKER.windowMs), now];
  if (recent.length >= BREAKER.events) trip(store, watch, { ...occasion, cause: 'repair' }, recent, stdout);
  else passOn(store, watch, occasion, recent, stdout);
}

export function stopBroken(store: Store, watch: Trigger, how: string, run?: { id: string; output: string }): void {
  // Agents read this, so it leaves out the command line, which may hold a person's secret.
  const reason = `Its waiter ${how.replace(/[^.!?]$/, '$&.')}`;
  const output = run ? `${lastLines(run.output, 20)}\n\nAll of its output: vp task logs ${run.id}`.trim() : '';
  halt(store, watch, reason + (run ? ` See: vp task logs ${run.id}` : ''));
  const occasion = takeRun(store, watch, 'failure', run?.id);
  inform(store, watch, occasion, reason, `has stopped, with no event. ${reason}\n\n${output}\n\n${howToResume(watch)}`);
}

export function endLifetime(store: Store, watch: Trigger): void {
  const reason = 'Its lifetime is over.';
  setState(store, watch.id, 'finished', reason);
  // An end is the news only where an event was still awaited.
  if (watch.waiting?.forever) return;
  const news = 'reached the end of its lifetime, with no event.';
  if (!watch.maker || watch.action?.kind === 'card') notify(store, watch, news);
  inform(store, watch, { cause: 'lifetime', dueAt: iso(Date.now()) }, reason, news);
}

/** Sets the time at which a watch is armed again, unless a follow-up or a card still holds it back. */
export function rearm(store: Store, id: string, afterMs: number = REARM_MS): void {
  const sql = `SELECT 1 FROM triggers
    WHERE id = ? AND kind = 'watch' AND state = 'active' AND nextAt ISNULL AND openCard ISNULL AND NOT ${IN_FLIGHT}`;
  if (store.get(sql, id)) setNext(store, id, Date.now() + afterMs);
}

function passOn(store: Store, watch: Trigger, occasion: Occasion, times: number[], stdout: string): void {
  const refusal = isolate(store, () => act(store, watch, occasion, stdout));
  if (refusal !== undefined) {
    recordFiring(store, watch.id, { ...occasion, status: 'failed', detail: refusal });
    halt(store, watch, `Its event could not be passed on. ${refusal} It is in: vp task logs ${occasion.commandRunId}`);
    return;
  }
  const sql = 'UPDATE triggers SET deliveries = deliveries + 1, recentEvents = ? WHERE id = ?';
  store.run(sql, JSON.stringify(times), watch.id);
  if (watch.waiting?.forever) setNext(store, watch.id, null);
  else setState(store, watch.id, 'finished', 'It saw its event.');
}

function trip(store: Store, watch: Trigger, occasion: Occasion, times: number[], stdout: string): void {
  const reason = `Its waiter reported ${BREAKER.events} events within ${BREAKER.windowMs / 1000} seconds.`;
  halt(store, watch, reason, 'paused');
  const parts = [
    `is paused. ${reason} It is probably reporting a state that lasts, and not a change.`,
    `${watch.maker ? `The waiter: ${watch.command?.text}\n` : ''}The events came at: ${times.map(iso).join(', ')}`,
    `Its last output, which was not passed on as an event:\n${stdout.slice(0, BREAKER.shownCharacters).toWellFormed()}`,
    'Repair the waiter so that it exits 0 once for each new event: keep a cursor in $VP_WATCH_DIR, or wait for a change.',
    howToResume(watch),
  ];
  inform(store, watch, occasion, reason, parts.join('\n\n'));
}

/** Tells a watch's agent, if it has one that can be reached, of something other than an event. */
function inform(store: Store, watch: Trigger, occasion: Occasion, reason: string, news: string): void {
  const { action } = watch;
  if (action?.kind === 'agent') {
    const purpose = action.message && `For an event, its message was to be:\n${action.message}`;
    const message = `The ${labelOf(watch)} ${news}\n\n${purpose}`.replace(/\n{3,}/g, '\n\n').trim();
    if (isolate(store, () => tell(store, watch, occasion, { ...action, message })) === undefined) return;
  }
  recordFiring(store, watch.id, { ...occasion, status: 'failed', detail: reason });
}

function howToResume({ id, maker }: Trigger): string {
  return maker
    ? `To go on, change it with \`vp watch update ${id}\` if need be, and run \`vp watch resume ${id}\`.`
    : `A person made it, so only a person can run \`vp watch resume ${id}\`. Say what they should change first.`;
}

/** From now on the waiter's run is kept, and removed, with its firing. */
function takeRun(store: Store, { id }: Trigger, cause: Occasion['cause'], runId: string | undefined): Occasion {
  store.run('UPDATE triggers SET waiterRunId = NULL WHERE id = ? AND waiterRunId = ?', id, runId ?? null);
  return { cause, dueAt: iso(Date.now()), commandRunId: runId };
}
