import { currentPause, limitOf } from './pauses.ts';
import type { Shift } from './shift.ts';

/** The shift as the fallback agent works it, if there is one. The model and the provider are the first agent's alone. */
export function fallbackOf(shift: Shift): Shift | undefined {
  return shift.fallback && { ...shift, ...shift.fallback, options: { ...shift.options, provider: undefined } };
}

/** The shift of the agent whose turn it is. When both must wait, that is the one whose wait ends first. */
export function onDuty(shift: Shift): Shift {
  const fallback = fallbackOf(shift);
  const limit = fallback && limitOf(shift);
  return limit && (currentPause(fallback)?.until ?? 0) < limit.until ? fallback : shift;
}

/** Says so when the work passes from one agent to the other. */
export function noteDuty(shift: Shift, duty: Shift): void {
  const { team, agent, emit } = shift;
  const relieved = duty !== shift;
  if (relieved === team.relieved) return;
  team.relieved = relieved;
  const text = relieved
    ? `${duty.agent.name} takes over while ${agent.name} is at its usage limit`
    : `${agent.name} takes over again`;
  emit({ type: 'notice', text });
}
