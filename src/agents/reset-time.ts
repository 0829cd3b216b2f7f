import { parseDuration } from '../text/duration.ts';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

const EPOCH = /\|(\d{10})\b/;
const DELAY = /(?:resets?|try again) (?:in|after) ((?:\d+ ?[a-z]+(?:,? (?:and )?)?)+)/i;
const CLOCK = new RegExp(
  [
    '(?:resets?|try again)(?: at| on)? ',
    `(?:(?<month>${MONTHS.join('|')})[a-z]* (?<day>\\d\\d?)(?:st|nd|rd|th)?,?(?: (?<year>\\d{4}),?)?(?: at)? )?`,
    '(?<hour>1[0-2]|0?[1-9])(?::(?<minute>[0-5]\\d))?\\s?(?<half>am|pm)',
    '(?: \\((?<zone>[\\w/+-]+)\\))?',
  ].join(''),
  'i',
);

/** When a limit notice says that it lifts, in epoch milliseconds. A time with no zone is taken as local. */
export function resetTime(notice: string, now: number): number | undefined {
  const epoch = EPOCH.exec(notice)?.[1];
  if (epoch) return Number(epoch) * 1000;
  const delay = parseDuration(DELAY.exec(notice)?.[1]?.replace(/,|\band\b/g, '') ?? '');
  if (delay !== undefined) return now + delay;
  const clock = CLOCK.exec(notice)?.groups;
  const offsetAt = clock && zoneOffsets(clock.zone);
  if (!clock || !offsetAt) return undefined;

  const hour = (Number(clock.hour) % 12) + (clock.half?.toLowerCase() === 'pm' ? 12 : 0);
  const timeOfDay = (hour * 60 + Number(clock.minute ?? 0)) * MINUTE_MS;
  const instants = candidateDays(clock, now + offsetAt(now)).flatMap((day) => instantsOf(day + timeOfDay, offsetAt));
  // Notices drop the seconds, so a time that has only just passed is not tomorrow's. A date is never a year off.
  const grace = clock.month ? 30 * DAY_MS : 2 * MINUTE_MS;
  return instants.find((instant) => instant > now - grace);
}

/** Midnights on the zone's wall clock, earliest first. */
function candidateDays({ month, day, year }: Record<string, string | undefined>, wallNow: number): number[] {
  const around = [-1, 0, 1];
  if (!month) return around.map((step) => (Math.floor(wallNow / DAY_MS) + step) * DAY_MS);
  const years = year ? [Number(year)] : around.map((step) => new Date(wallNow).getUTCFullYear() + step);
  return years.map((each) => Date.UTC(each, MONTHS.indexOf(month.toLowerCase()), Number(day)));
}

/** The instants at which a wall clock shows this time: two when it is put back, none when it skips the time. */
function instantsOf(wall: number, offsetAt: (instant: number) => number): number[] {
  return [-DAY_MS, DAY_MS]
    .map((step) => wall - offsetAt(wall + step))
    .filter((instant) => instant + offsetAt(instant) === wall);
}

/** Undefined for a zone that does not exist. */
function zoneOffsets(timeZone: string | undefined): ((instant: number) => number) | undefined {
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    return (instant) => {
      const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
      return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
    };
  } catch {
    return undefined;
  }
}
