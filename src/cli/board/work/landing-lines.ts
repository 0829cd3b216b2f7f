import type { LandingEvent } from '../../../worker/landing/landing.ts';
import type { Line } from './lines.ts';

export function landingLine(event: LandingEvent): Line {
  switch (event.type) {
    case 'pushed':
      return { text: `Pushed ${event.branch} to ${event.remote}` };
    case 'pull-request':
      return { text: `${event.created ? 'Opened a' : 'Updated the'} pull request for ${event.task}: ${event.url}` };
    case 'landing':
      return { text: `Landing ${event.task} on ${event.base}`, tone: 'faint' };
    case 'landed': {
      const { task, branch, base, commit, how, kept } = event;
      const what =
        how === 'already there'
          ? `${task} is in ${base} already, and Done`
          : `Landed ${task} on ${base} at ${commit.slice(0, 10)} (${how})`;
      return { text: `${what}${kept ? `. The branch ${branch} stays: ${kept}` : ''}`, tone: 'good' };
    }
    case 'sent-back':
      return { text: `Sent ${event.task} back to Planned for rework: ${event.reason}`, tone: 'warning' };
    case 'not-landed':
      return { text: `Did not land ${event.task}: ${event.reason}`, tone: 'bad' };
  }
}
