import type { Scope } from '../runs/scope.ts';
import type { Store } from '../store/store.ts';
import { openFirings } from './firings.ts';
import { IN_SCOPE, scopeValues, selectTriggers } from './records.ts';
import { labelOf, type Trigger } from './trigger.ts';

const MOST = 100;
const OVERDUE_MS = 60_000;

export type Brief = Pick<Trigger, 'id' | 'kind' | 'name' | 'state' | 'reason' | 'nextAt' | 'streak'> & {
  project: string;
  phase: Phase;
};

/** An active trigger's is `waiting` (for a tick, or to be armed), `armed`, `following up`, or `card open`. */
export type Phase = Exclude<Trigger['state'], 'active'> | 'waiting' | 'armed' | 'following up' | 'card open';

export interface TriggerStatus {
  /** Active ones, the next to fire first. */
  schedules: Brief[];
  /** Active ones. */
  watches: Brief[];
  /** Which of the lists were cut at 100. */
  truncated: { schedules: boolean; watches: boolean };
  anomalies: { code: 'trigger_failed' | 'trigger_failing' | 'trigger_overdue'; id: string; text: string }[];
}

export function triggerStatus(store: Store, scope?: Scope): TriggerStatus {
  const select = (clause: string, ...values: string[]): Trigger[] =>
    selectTriggers(store, `${IN_SCOPE} AND ${clause} LIMIT ${MOST + 1}`, ...scopeValues(scope), ...values);
  const [schedules = [], watches = []] = ['schedule', 'watch'].map((kind) =>
    select("state = 'active' AND kind = ?3 ORDER BY nextAt", kind),
  );
  const briefs = (triggers: Trigger[]): Brief[] =>
    triggers.slice(0, MOST).map((trigger) => {
      const { id, kind, name, state, reason, nextAt, streak } = trigger;
      return {
        id,
        kind,
        name,
        state,
        reason,
        nextAt,
        streak,
        project: trigger.scope.project,
        phase: phaseOf(store, trigger),
      };
    });
  const anomalies = (
    code: TriggerStatus['anomalies'][number]['code'],
    triggers: Trigger[],
    problem: (trigger: Trigger) => string,
  ): TriggerStatus['anomalies'] =>
    triggers.slice(0, MOST).map((each) => ({ code, id: each.id, text: `The ${labelOf(each)} ${problem(each)}` }));
  const overdue = [...schedules, ...watches].filter(
    (trigger) =>
      trigger.nextAt !== null && Date.parse(trigger.nextAt) < Date.now() - OVERDUE_MS && isIdle(store, trigger),
  );
  return {
    schedules: briefs(schedules),
    watches: briefs(watches),
    truncated: { schedules: schedules.length > MOST, watches: watches.length > MOST },
    anomalies: [
      ...anomalies('trigger_failed', select("state = 'failed'"), ({ reason }) => `has stopped: ${reason}`),
      ...anomalies('trigger_failing', select("state = 'active' AND streak > 0"), ({ streak }) =>
        streak === 1 ? 'failed the last time.' : `failed the last ${streak} times.`,
      ),
      ...anomalies('trigger_overdue', overdue, ({ kind }) => (kind === 'watch' ? 'has no waiter.' : 'is overdue.')),
    ],
  };
}

export function phaseOf(store: Store, trigger: Trigger): Phase {
  if (trigger.state !== 'active') return trigger.state;
  if (trigger.kind === 'schedule') return 'waiting';
  if (trigger.nextAt === null) return trigger.openCard ? 'card open' : 'following up';
  return store.get("SELECT 1 FROM runs WHERE id = ? AND status = 'running'", trigger.waiterRunId) ? 'armed' : 'waiting';
}

function isIdle(store: Store, trigger: Trigger): boolean {
  if (trigger.kind === 'schedule') return openFirings(store, trigger.id).length === 0;
  const run = store.get<{ finishedAt: string | null }>('SELECT finishedAt FROM runs WHERE id = ?', trigger.waiterRunId);
  // An agent's waiter has no run until that agent's turn has ended.
  if (!run) return !trigger.maker;
  const rest = (trigger.waiting?.retryDelayMs ?? 0) + OVERDUE_MS;
  return run.finishedAt !== null && Date.parse(run.finishedAt) < Date.now() - rest;
}
