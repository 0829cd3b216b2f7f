import { describeRequest } from '../../../runs/requests/wording.ts';
import { formatDuration } from '../../../text/duration.ts';
import { oneLine } from '../../../text/plain.ts';
import { localTime } from '../../../text/time.ts';
import type { WorkerEvent } from '../../../worker/events.ts';
import { landingLine } from './landing-lines.ts';

export type Ended = Extract<WorkerEvent, { type: 'ended' }>;

export interface Line {
  text: string;
  tone?: 'good' | 'bad' | 'warning' | 'strong' | 'faint';
}

export function boardName(id: string): string {
  return id === 'embedded' ? 'the embedded board' : `the board at ${id}`;
}

/** What an event adds to the log. Text from a card or an agent is kept to one line, so it cannot pose as ours. */
export function linesOf(event: WorkerEvent, polling: boolean): Line[] {
  const line = (text: string, tone?: Line['tone']): Line => ({ text: oneLine(text, 2000), tone });
  switch (event.type) {
    case 'connected': {
      const jobs = event.jobs > 1 ? `, with ${event.jobs} jobs` : '';
      return [line(`Connected to ${boardName(event.board)} as ${event.name}, for project ${event.project}${jobs}`)];
    }
    case 'already-running':
      return [line(`A worker named ${event.name} is running here already, so this one has nothing to do`)];
    case 'waiting':
      return [line(`Waiting for ${event.holder} to finish with the profile ${event.profile}`)];
    case 'claimed':
      return [line(`${event.resumed ? 'Resumed' : 'Claimed'} ${event.task}: ${oneLine(event.title)}`, 'strong')];
    case 'worktree':
      return [line(`Working on branch ${event.branch} in ${event.path}`, 'faint')];
    case 'run-started':
      return event.kind !== 'agent'
        ? [line(`${event.kind === 'setup' ? 'Setting up' : 'Verifying'} with: ${event.title}`, 'faint')]
        : [
            line(
              `Agent ${event.title} running in ${event.sandbox} as task ${event.run} (vp task logs ${event.run})`,
              'faint',
            ),
          ];
    case 'notice':
      return [line(event.text, 'warning')];
    case 'progress':
      return [line(`${event.task}: ${event.text}`, 'faint')];
    case 'asked': {
      const { task, kind, request, until } = event;
      const how = kind === 'question' ? `vp inbox answer ${request} TEXT` : `vp inbox allow ${request}, or deny it`;
      const wait = until ? ` for ${formatDuration(Date.parse(until) - Date.now())}` : '';
      return [
        line(`${task} asks${kind === 'question' ? '' : ' for permission'}: ${describeRequest(event)}`, 'warning'),
        line(`It waits${wait}. Run: ${how}`),
      ];
    }
    case 'settled':
      return [line(`${event.task}: ${event.text}`)];
    case 'ended':
      return [
        line(
          endingText(event),
          event.disposition === 'handed-over' || event.disposition === 'approved'
            ? 'good'
            : event.counted || event.disposition === 'blocked'
              ? 'bad'
              : 'warning',
        ),
      ];
    case 'idle':
      return [line(`${event.reason}${polling ? '; waiting for one' : ''}`)];
    case 'paused': {
      if (!event.until) return [line(event.reason, 'warning')];
      const wait = `${localTime(event.until)} (${formatDuration(Date.parse(event.until) - Date.now())} from now)`;
      return [
        line(`Paused: ${event.reason}`, 'warning'),
        line(`No claims until ${wait}. To try sooner, run: vp board resume`),
      ];
    }
    case 'signed-off':
      return [line(`Signed off: ${event.reason}`)];
    case 'step':
    case 'action':
    case 'output':
      return [];
    default: {
      const { text, tone } = landingLine(event);
      return [line(text, tone)];
    }
  }
}

function endingText({ task, outcome, disposition, branch, reason, counted, durationSeconds }: Ended): string {
  if (outcome === 'needs-input' && disposition === 'blocked')
    return `${task} has a question (vp board answer ${task}): ${reason}`;
  switch (disposition) {
    case 'handed-over':
      return `Handed ${task} over to Review on branch ${branch} (${reason}, ${formatDuration(durationSeconds * 1000)})`;
    case 'given-back':
      return `Gave ${task} back to Planned${counted ? '' : ', counting no attempt'}: ${reason}`;
    case 'blocked':
      return `Blocked ${task}: ${reason}`;
    case 'approved':
      return `Approved ${task}: ${reason}`;
    case 'rejected':
      return `Sent ${task} back for rework: ${reason}`;
    case 'unjudged':
      return `Left ${task} in Review, with no verdict: ${reason}`;
    case 'lost':
      return `Ended the run of ${task}: ${reason}`;
  }
}
