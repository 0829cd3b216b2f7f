import { formatDuration } from '../../text/duration.ts';
import { localTime } from '../../text/time.ts';
import type { Firing } from '../../triggers/firings.ts';
import { MOST_MISSED } from '../../triggers/ticks.ts';
import type { Action, Definition, Timing, Trigger } from '../../triggers/trigger.ts';
import type { TriggerView } from '../../triggers/view.ts';

/** What will happen next, in a sentence or two. */
export function outlook({ id, kind, state, nextAt, openCard, timing, command, maker, action }: Trigger): string {
  if (state !== 'active')
    return `Its state is still ${state}.${state === 'finished' && kind === 'schedule' ? '' : ` To go on: vp ${kind} resume ${id}`}`;
  const notes = [
    kind === 'schedule' && `It fires next at ${inBothZones(nextAt ?? '', timing)}.`,
    kind === 'watch' && !nextAt && `It is armed once ${openCard ? `${openCard} is Done` : 'its follow-up has ended'}.`,
    kind === 'watch' && nextAt && !maker && 'It is armed.',
    command && maker && 'Its command runs in a sandbox, on a copy of your branch, and not before this turn has ended.',
    maker && action?.kind === 'card' && 'Its cards go to Ready, for a person to plan.',
  ];
  return notes.filter(Boolean).join(' ');
}

export function whenOf({ timing, waiting }: Definition): string {
  if (waiting) return waiting.forever ? 'forever' : 'once';
  return timing?.cron ?? (timing?.at ? 'once' : '');
}

export function factsOf(view: TriggerView): Record<string, string | null | undefined> {
  const { kind, timing, waiting, command, action, maker } = view;
  const watch = kind === 'watch';
  return {
    Why: view.reason,
    When: timing?.at ? inBothZones(timing.at, timing) : [whenOf(view), timing?.timezone].filter(Boolean).join(', in '),
    Next: watch ? undefined : view.nextAt && inBothZones(view.nextAt, timing),
    [watch ? 'Waiter' : 'Command']: command?.text,
    'Runs in': command && (maker ? `a sandbox, on ${maker.branch ?? 'the base'}` : command.host?.cwd),
    'Time limit': command && (command.timeoutMs ? formatDuration(command.timeoutMs) : 'none'),
    Retries: waiting && `after ${formatDuration(waiting.retryDelayMs)}, on exit code ${waiting.retryExitCodes}`,
    Ends: view.state === 'active' ? view.expiresAt && localTime(view.expiresAt) : undefined,
    [command && !watch ? 'On failure' : 'Goes to']: action ? destinationOf(action) : 'a notice in vp inbox',
    'Last card': view.openCard,
    Events: watch ? String(view.deliveries) : undefined,
    'Waiter run': view.waiterRunId,
    Project: view.project && `${view.project}, in ${view.repository}`,
    'Made by': maker && `the agent of run ${maker.runId}`,
    Health: view.health === 'unknown' ? undefined : view.health,
  };
}

/** In a word. A turn that was told of a failure may well have completed, but the failure is the news. */
export function resultOf({ cause, status, card }: Firing): string {
  const news: Partial<Record<Firing['cause'], string>> = { failure: 'failed', repair: 'breaker', lifetime: 'expired' };
  return news[cause] ?? card ?? status;
}

export function firingRow({ dueAt, cause, status, count, runId, commandRunId, card, detail }: Firing): string[] {
  const more = status === 'missed' && count >= MOST_MISSED ? ' or more' : '';
  const result = count > 1 ? `${status} (${count}${more})` : status;
  return [localTime(dueAt), cause, result, card ?? runId ?? commandRunId ?? '', detail ?? ''];
}

/** What a zone's clocks show, as `2027-01-02 15:04:05`. */
export function clockIn(timeZone: string, ms: number): string {
  return new Date(ms).toLocaleString('sv', { timeZone });
}

function inBothZones(moment: string, timing: Timing | undefined): string {
  const here = localTime(moment);
  const there = timing ? clockIn(timing.timezone, Date.parse(moment)) : here;
  return there === here ? here : `${there} in ${timing?.timezone}, which is ${here} here`;
}

function destinationOf(action: Action): string {
  if (action.kind === 'card') return `a card: ${action.title}`;
  if (action.session) return `session ${action.session}`;
  return `${action.agent}, in ${action.keepSession ? 'one new session' : 'a new session each time'}`;
}
