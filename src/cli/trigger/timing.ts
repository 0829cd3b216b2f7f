import { parseDuration } from '../../text/duration.ts';
import { localTime } from '../../text/time.ts';
import { firstTick, momentIn } from '../../triggers/cron.ts';
import { iso, type Timing } from '../../triggers/trigger.ts';
import type { TriggerFlags } from './flags.ts';
import { misuse, refuseAny } from './misuse.ts';
import { clockIn } from './wording.ts';

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d?:\d\d)(?:(:\d\d)([.,]\d+)?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
const TIME_OF_DAY = /^(?:(today|tomorrow) +)?(\d\d?:\d\d)$/i;
// Intl takes BST for Bangladesh, and EST for a zone with no summer time. These few mean one thing.
const ABBREVIATION = /^(?!(UTC|GMT|CET|EET|WET)$)[a-z]{3}$/i;
const LATEST = Date.parse('9999-01-01');
const LONGEST_CRON = 500;
const ZONES = 'a name such as Europe/Berlin, America/New_York or UTC';

// "Now", as a script writes it, has passed by the time that we read it.
const JUST_PAST_MS = 60_000;

export function readTiming(flags: TriggerFlags, was: Timing | undefined): Timing {
  if (ABBREVIATION.test(flags.timezone?.trim() ?? ''))
    throw misuse(`--timezone "${flags.timezone}" does not name one zone. Give ${ZONES}.`);
  const timezone = readZone(flags.timezone ?? was?.timezone);
  if (flags.at !== undefined) return { at: iso(readMoment(flags.at.trim(), timezone)), timezone };
  const cron = flags.cron === undefined ? was?.cron : tidyCron(flags.cron);
  if (cron !== undefined) {
    if (cron.length > LONGEST_CRON) throw misuse(`--cron has ${cron.length} characters. Use at most ${LONGEST_CRON}.`);
    firstTick(cron, timezone, Date.now());
    return { cron, timezone };
  }
  if (!was) throw misuse('Say when: --cron "0 9 * * mon" to repeat, or --at 2030-01-31T09:00 for once.');
  refuseAny(flags, ['timezone'], 'would not move a one-off. Give --at again with it.');
  return was;
}

/** Cron's own spelling of `0 9 * * Monday, Friday`. */
function tidyCron(text: string): string {
  const names = /\b(sun|mon|tue|wed|thu|fri|sat)(?:s|nes|rs|ur)?day\b/gi;
  return text.trim().replace(/\s+/g, ' ').replaceAll(', ', ',').replace(names, '$1');
}

function readZone(given: string | undefined): string {
  try {
    const own = new Intl.DateTimeFormat('en', { timeZone: given?.trim() }).resolvedOptions().timeZone;
    // A TZ such as `CET-1CEST` has no name that could be used again.
    return new Intl.DateTimeFormat('en', { timeZone: own ?? '' }) && own;
  } catch {
    const problem = given === undefined ? "This machine's time zone has no name" : `There is no time zone "${given}"`;
    throw misuse(`${problem}. Give --timezone ${ZONES}.`);
  }
}

function readMoment(text: string, timezone: string): number {
  const delay = /^now$/i.test(text) ? 0 : parseDuration(/^(?:\+|in )(.*)/i.exec(text)?.[1] ?? '');
  const moment = delay === undefined ? parseTime(withDate(text, timezone), timezone) : Date.now() + delay;
  if (moment === undefined || !(moment < LATEST))
    throw misuse(
      `--at "${text}" is not a time. Use 17:30, "tomorrow 09:00", 2030-01-31T09:00, 2030-01-31T09:00:00+01:00, or a delay such as +2h.`,
    );
  if (moment < Date.now() - JUST_PAST_MS)
    throw misuse(
      `--at "${text}" has passed: here that was ${localTime(moment)}, and now is ${localTime(Date.now())}. Give a later time.`,
    );
  return moment;
}

/** As for at(1), a time of day alone is its next one. */
function withDate(text: string, timezone: string): string {
  const [, day, time] = TIME_OF_DAY.exec(text) ?? [];
  if (!time) return text;
  const [today = '', now = ''] = clockIn(timezone, Date.now()).split(' ');
  const later = day ? day.toLowerCase() === 'tomorrow' : time.padStart(5, '0') < now.slice(0, 5);
  return `${later ? iso(Date.parse(today) + 86_400_000).slice(0, 10) : today} ${time}`;
}

function parseTime(text: string, timezone: string): number | undefined {
  const [, day, minute = '00:00', second = ':00', fraction = '', offset] = ISO_TIME.exec(text) ?? [];
  const local = `${day}T${minute.padStart(5, '0')}${second}`;
  const asUtc = Date.parse(`${local}Z`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(asUtc) || !iso(asUtc).startsWith(local)) return undefined;
  const zone = offset
    ?.toUpperCase()
    .replace('UTC', 'Z')
    .replace(/^(.\d\d):?(\d\d)?$/, (_, hours, minutes = '00') => `${hours}:${minutes}`);
  const whole = zone ? Date.parse(local + zone) : momentIn(timezone, local);
  return whole === undefined ? undefined : whole + Math.floor(Number(`0.${fraction.slice(1)}`) * 1000);
}
