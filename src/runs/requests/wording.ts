import type { InboxRequest } from '../../board/requests.ts';

/** What a request asks for, in full. */
export function describeRequest({
  tool,
  text,
  choices = [],
}: Pick<InboxRequest, 'kind' | 'tool' | 'text'> & { choices?: string[] }): string {
  if (tool !== undefined) return `${tool}: ${text}`;
  return choices.length > 0 ? `${text}\nChoices: ${choices.join(' | ')}` : text;
}

/** What became of a request, as a sentence. */
export function describeEnding({ status, answer, lasting, closedBy = 'a person' }: InboxRequest): string {
  switch (status) {
    case 'answered':
      return `Answered by ${closedBy}: ${answer}`;
    case 'allowed':
      return `Allowed ${{ once: 'once', run: 'for this run', always: 'always' }[lasting ?? 'once']} by ${closedBy}.`;
    case 'denied':
      return `Denied by ${closedBy}${answer ? `: ${answer}` : '.'}`;
    case 'dismissed':
      return `Dismissed by ${closedBy}.`;
    case 'parked':
      return 'Nobody answered in time. The work is parked until somebody does.';
    case 'expired':
      return 'Nobody answered in time, which counts as a denial.';
    case 'withdrawn':
      return 'Its run no longer waits for it.';
    case 'waiting':
    case 'unread':
      return 'It is still open.';
  }
}
