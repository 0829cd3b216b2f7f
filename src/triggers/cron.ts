import { Cron } from 'croner';
import { EXIT, messageOf, UserError } from '../errors.ts';

const NICKNAME = /^@(hourly|daily|midnight|weekly|monthly|yearly|annually)$/i;
const EXAMPLE = 'Give minute, hour, day of month, month and weekday, such as "0 9 * * mon".';

/** Gives the first tick after a moment, if there is one. */
export type Ticks = (after: number) => number | undefined;

/** Reads a five-field expression as Vixie cron does. */
export function ticksOf(cron: string, timezone: string): Ticks {
  const fields = cron.trim().split(/\s+/);
  const [, , dayOfMonth, , weekday] = fields;
  if (fields.length !== 5 && !NICKNAME.test(cron)) throw new Error('it is neither five fields nor a name like @daily');
  // Croner takes text with a colon for a date.
  if (cron.includes(':')) throw new Error('it holds a colon');
  const job = new Cron(cron, {
    timezone,
    mode: '5-part',
    fixedTimeRule: 'no-wildcard',
    // Either day field may match, unless one starts with a star, as `*/2` does.
    domAndDow: [dayOfMonth, weekday].some((field) => field?.startsWith('*')),
  });
  // Many schedules share an expression, and so ask the same question.
  const known = new Map<number, number | undefined>();
  return (after) => {
    if (!known.has(after)) known.set(after, job.nextRun(new Date(after))?.getTime());
    return known.get(after);
  };
}

export function firstTick(cron: string, timezone: string, after: number): number {
  let problem = 'no date fits it';
  try {
    const tick = ticksOf(cron, timezone)(after);
    if (tick !== undefined) return tick;
  } catch (error) {
    problem = messageOf(error).replace(/^CronPattern: |\.$/g, '');
  }
  throw new UserError(`Cannot use the cron expression "${cron}": ${problem}. ${EXAMPLE}`, EXIT.usage);
}

/** The moment at which a zone's clocks show `2027-01-31T09:00:00`. */
export function momentIn(timezone: string, local: string): number | undefined {
  return new Cron(local, { timezone }).getOnce()?.getTime();
}
