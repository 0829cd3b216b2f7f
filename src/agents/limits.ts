import { plain } from '../text/plain.ts';
import type { AgentFault } from './agent.ts';
import { resetTime } from './reset-time.ts';

// A notice starts its line and ends its clause, which sets it apart from a test name or a sentence about limits.
const NOTICE = new RegExp(
  `^(?:${[
    'Claude (?:AI )?usage limit reached',
    '(?:5-hour|five-hour|session|daily|weekly|Opus weekly) limit reached',
    "You've (?:hit|reached) your (?:[\\w.-]+ ){0,3}limit",
    "You're out of (?:extra )?usage",
    'You have exhausted your (?:daily quota|capacity) on this model',
    'Request rejected \\(429\\)',
    'exceeded retry limit, last status: 429 Too Many Requests',
  ].join('|')})(?=$|[.|"]|, request id| [·∙•-] | for [\\w.-]+\\.)`,
  'i',
);

// What a notice goes on to say: when the limit lifts, or how to buy more.
const SEQUEL =
  /^(\d{10}$|(your (limit|quota) will )?resets?\b|(or )?try again|upgrade\b|visit\b|to get more|contact\b|switch\b|\/[a-z-]+\b)/i;

// What programs put before an error: a mark, a time stamp, a label, or the JSON around it.
const LEAD_IN =
  /^(?:\{"(?:type|error)".*?"(?:message|result)":"|[■⎿\s]*(?:\[[\d:.TZ -]+\] )?(?:\[?(?:API )?error: )*)/i;

const LONGEST_NOTICE = 400;
const SEARCHED_TAIL = 16_000;

/** The usage limit that some line of an error, or of a failed program's last output, announces. */
export function limitInError(text: string, now: number = Date.now()): AgentFault | undefined {
  const notice = errorLines(text).findLast((line) => NOTICE.test(line));
  return notice === undefined ? undefined : usageLimit(notice, now);
}

/** The usage limit announced by a message that says nothing else. */
export function limitNotice(text: string, now: number = Date.now()): AgentFault | undefined {
  if (text.length > LONGEST_NOTICE) return undefined;
  const message = tidy(text).trim();
  if (!NOTICE.test(message)) return undefined;
  const [, ...rest] = message.split(/\.\s+|\||\s[·∙•-]\s|\n+/);
  return rest.every((clause) => SEQUEL.test(clause.trim())) ? usageLimit(message, now) : undefined;
}

/** The last lines of an error, each without its lead-in. */
export function errorLines(text: string): string[] {
  return tidy(text.slice(-SEARCHED_TAIL))
    .split('\n')
    .map((line) => line.replace(LEAD_IN, '').trim());
}

function tidy(text: string): string {
  return plain(text).replaceAll('’', "'");
}

function usageLimit(notice: string, now: number): AgentFault {
  const resetsAt = resetTime(notice.slice(0, LONGEST_NOTICE), now);
  return resetsAt === undefined ? { kind: 'usage-limit' } : { kind: 'usage-limit', resetsAt };
}
