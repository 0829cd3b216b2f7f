import { parseDuration } from '../../text/duration.ts';
import { localTime } from '../../text/time.ts';
import { firstTick, momentIn } from '../../triggers/cron.ts';
import { iso, type Timing } from '../../triggers/trigger.ts';
import type { TriggerFlags } from './flags.ts';
import { misuse, refuseAny } from './misuse.ts';

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)([.,]\d+)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const LATEST = Date.parse('9999-01-01');
const LONGEST_CRON = 500;

// "Now", as a script writes it, has passed by the time that we read it.
const JUST_PAST_MS = 60_000;

export function readTiming(flags: TriggerFlags, was: Timing | undefined): Timing {
  const timezone = readZone(flags.timezone ?? was?.timezone);
  if (flags.at !== undefined) return { at: iso(readMoment(flags.at.trim(), timezone)), timezone };
  const cron = flags.cron?.trim().replace(/\s+/g, ' ') ?? was?.cron;
  if (cron !== undefined) {
    if (cron.length > LONGEST_CRON) throw misuse(`--cron has ${cron.length} characters. Use at most ${LONGEST_CRON}.`);
    firstTick(cron, timezone, Date.now());
    return { cron, timezone };
  }
  if (!was) throw misuse('Say when: --cron "0 9 * * mon" to repeat, or --at 2030-01-31T09:00 for once.');
  refuseAny(flags, ['timezone'], 'would not move a one-off. Give --at again with it.');
  return was;
}

function readZone(given: string | undefined): string {
  try {
    const own = new Intl.DateTimeFormat('en', { timeZone: given?.trim() }).resolvedOptions().timeZone;
    // A TZ such as `CET-1CEST` has no name that could be used again.
    return new Intl.DateTimeFormat('en', { timeZone: own ?? '' }) && own;
  } catch {
    const problem = given === undefined ? "This machine's time zone has no name" : `There is no time zone "${given}"`;
    throw misuse(`${problem}. Give --timezone a name such as Europe/Berlin, America/New_York or UTC.`);
  }
}

function readMoment(text: string, timezone: string): number {
  const delay = /^(\+|in )/i.test(text) ? parseDuration(text.replace(/^(\+|in )/i, '')) : undefined;
  const moment = delay === undefined ? parseTime(text, timezone) : Date.now() + delay;
  if (moment === undefined || !(moment < LATEST))
    throw misuse(
      `--at "${text}" is not a time. Use 2030-01-31T09:00, 2030-01-31T09:00:00+01:00, or a delay such as +2h.`,
    );
  if (moment < Date.now() - JUST_PAST_MS)
    throw misuse(
      `--at "${text}" has passed: here that was ${localTime(moment)}, and now is ${localTime(Date.now())}. Give a later time.`,
    );
  return moment;
}

function parseTime(text: string, timezone: string): number | undefined {
  const [, day, minute = '00:00', second = ':00', fraction = '', offset] = ISO_TIME.exec(text) ?? [];
  const local = `${day}T${minute}${second}`;
  const asUtc = Date.parse(`${local}Z`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(asUtc) || !iso(asUtc).startsWith(local)) return undefined;
  const zone = offset?.toUpperCase().replace(/^(.\d\d):?(\d\d)?$/, (_, hours, minutes = '00') => `${hours}:${minutes}`);
  const whole = zone ? Date.parse(local + zone) : momentIn(timezone, local);
  return whole === undefined ? undefined : whole + Math.floor(Number(`0.${fraction.slice(1)}`) * 1000);
}
