import type { Scope } from '../runs/scope.ts';
import type { Store } from '../store/store.ts';
import { type Firing, latestFirings } from './firings.ts';
import { type Phase, phaseOf } from './status.ts';
import { iso, type Trigger } from './trigger.ts';

export interface TriggerView extends Omit<Trigger, 'revision' | 'launch' | 'scope'>, Scope {
  phase: Phase;
  /** From the last ten results of the past three days. */
  health: 'unknown' | 'healthy' | 'degraded' | 'failing';
  last: Firing | null;
}

const HEALTH = { results: 10, withinMs: 72 * 3_600_000 };

/** A trigger as commands show it. */
export function viewOf(store: Store, trigger: Trigger): TriggerView {
  const { revision: _revision, launch: _launch, scope, ...shown } = trigger;
  const last = latestFirings(store, trigger.id, 1)[0] ?? null;
  return { ...shown, ...scope, phase: phaseOf(store, trigger), health: healthOf(store, trigger), last };
}

/** What agents may see of a trigger. A person's command line may hold a secret. */
export function forAgents(trigger: Trigger): Trigger {
  const { command, maker } = trigger;
  if (!command || maker) return trigger;
  return { ...trigger, command: { argv: [], text: '(not shown to agents)', timeoutMs: command.timeoutMs } };
}

function healthOf(store: Store, { id, state }: Trigger): TriggerView['health'] {
  const sql = `SELECT status = 'failed' AS failed FROM firings WHERE triggerId = ? AND firedAt > ?
    AND cause IN ('tick', 'manual', 'event') AND status IN ('completed', 'planned', 'failed') ORDER BY id DESC LIMIT ?`;
  const results = store.all<{ failed: number }>(sql, id, iso(Date.now() - HEALTH.withinMs), HEALTH.results);
  if (state === 'failed' || results[0]?.failed) return 'failing';
  if (results.length === 0) return 'unknown';
  return results.some(({ failed }) => failed) ? 'degraded' : 'healthy';
}
