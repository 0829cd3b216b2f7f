import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readTiming } from '../../src/cli/trigger/timing.ts';
import { ticksOf } from '../../src/triggers/cron.ts';
import { GRACE_MS, MOST_MISSED, reckon } from '../../src/triggers/ticks.ts';
import { judge, NO_EVENT_LINE } from '../../src/triggers/verdict.ts';

const MINUTE = 60_000;

function next(cron, zone, from, count) {
  const ticks = ticksOf(cron, zone);
  let at = Date.parse(from);
  return Array.from({ length: count }, () => {
    at = ticks(at);
    return new Date(at).toISOString().slice(5, 16);
  });
}

describe('cron', () => {
  test('weekdays 0 and 7 are Sunday', () => {
    for (const day of ['0', '7', 'sun'])
      expect(next(`0 0 * * ${day}`, 'UTC', '2030-01-01', 1)).toEqual(['01-06T00:00']);
  });

  test('whole names of days, and a space after a comma, are understood', () => {
    expect(readTiming({ cron: '0 9 * * Monday-thursday, saturday' }).cron).toBe('0 9 * * Mon-thu,sat');
  });

  test('either day field may match, unless one starts with a star', () => {
    expect(next('0 0 13 * fri', 'UTC', '2030-01-05', 3)).toEqual(['01-11T00:00', '01-13T00:00', '01-18T00:00']);
    expect(next('0 0 */2 * fri', 'UTC', '2030-01-01', 2)).toEqual(['01-11T00:00', '01-25T00:00']);
  });

  test('a fixed time fires once on every day of the year, in zones that change their clocks', () => {
    const zones = ['America/New_York', 'Europe/Berlin', 'Australia/Lord_Howe', 'Europe/London'];
    const time = [fc.constantFrom(...zones), fc.integer({ min: 1, max: 3 }), fc.nat(59)];
    const property = fc.property(...time, (timeZone, hour, minute) => {
      const ticks = ticksOf(`${minute} ${hour} * 3,4,10,11 *`, timeZone);
      const dayOf = new Intl.DateTimeFormat('en', { timeZone }).format;
      const days = [];
      for (let at = ticks(Date.parse('2030-01-01')); at < Date.parse('2031-01-01'); at = ticks(at))
        days.push(dayOf(at));
      expect([days.length, new Set(days).size]).toEqual([122, 122]);
    });
    fc.assert(property, { numRuns: 12 });
  });

  test('a list of hours is a fixed time too, and an interval goes on through the repeated hour', () => {
    const zone = 'America/New_York';
    expect(next('30 1,13 * * *', zone, '2030-11-03T04:00Z', 2)).toEqual(['11-03T05:30', '11-03T18:30']);
    expect(next('30 * * * *', zone, '2030-11-03T05:00Z', 3)).toEqual(['11-03T05:30', '11-03T06:30', '11-03T07:30']);
  });
});

test('each tick that has passed is fired or counted as missed, and only the latest is fired', () => {
  const property = fc.property(fc.integer({ min: 1, max: 90 }), fc.nat(3000 * MINUTE), (minutes, now) => {
    const every = minutes * MINUTE;
    const { fire, missed, next } = reckon((after) => (Math.floor(after / every) + 1) * every, 0, now);
    const passed = Math.floor(now / every) + 1;
    const latest = (passed - 1) * every;
    expect(next).toBe(passed * every);
    expect(fire).toBe(now - latest <= GRACE_MS ? latest : undefined);
    expect(missed).toBe(Math.min(passed - (fire === undefined ? 0 : 1), MOST_MISSED));
  });
  fc.assert(property, {
    examples: [
      [1, 3000 * MINUTE],
      [2, 3000 * MINUTE],
      [1, 0],
    ],
  });
});

describe('--at', () => {
  const at = (text, timezone = 'Europe/Berlin') => readTiming({ at: text, timezone }).at;

  test.for([
    ['2090-01-31T09:00', '2090-01-31T08:00:00.000Z'],
    ['2090-07-31 09:00:30.25', '2090-07-31T07:00:30.250Z'],
    ['2090-01-31', '2090-01-30T23:00:00.000Z'],
    ['2090-01-31 9:00 UTC', '2090-01-31T09:00:00.000Z'],
    ['2090-01-31T09:00z', '2090-01-31T09:00:00.000Z'],
    ['2090-01-31T09:00:00-0530', '2090-01-31T14:30:00.000Z'],
    ['2090-01-31T09:00+02', '2090-01-31T07:00:00.000Z'],
  ])('%s is %s in Berlin', ([text, moment]) => expect(at(text)).toBe(moment));

  test.for(['2090-02-30T09:00', '2090-01-31T25:00', '2090-01-31T09:00+99', 'tomorrow', '', '5', '+', '+9999999d'])(
    '"%s" is refused',
    (text) => expect(() => at(text)).toThrow('is not a time'),
  );

  test('a time of day is the next one in the zone', () => {
    vi.setSystemTime('2090-01-31T23:30:10Z');
    onTestFinished(() => void vi.useRealTimers());
    const texts = ['now', '0:30', '9:00', '00:15', 'today 17:00', 'Tomorrow 9:00'];
    const moments = ['01-31T23:30', '01-31T23:30', '02-01T08:00', '02-01T23:15', '02-01T16:00', '02-02T08:00'];
    expect(texts.map((text) => at(text).slice(5, 16))).toEqual(moments);
  });

  test.for(['BST', 'est', 'IST'])('%s is not taken for a zone', (zone) =>
    expect(() => at('+1h', zone)).toThrow('does not name one zone'),
  );
});

describe("a waiter's exit", () => {
  const rules = (forever, ...retryExitCodes) => ({ forever, retryExitCodes });

  test.for([
    [{ exitCode: 0, marked: true }, rules(false, 75), 'event'],
    [{ exitCode: 75 }, rules(false, 75), 'retry'],
    [{ exitCode: 75 }, rules(true, 1), 'broken'],
    [{ exitCode: 64, marked: true }, rules(false, 75), 'no-event'],
    [{ exitCode: 64, marked: true }, rules(true, 75), 'retry'],
    [{ exitCode: 64, marked: false }, rules(true, 75), 'broken'],
    [{ exitCode: 1, marked: true }, rules(true, 75), 'broken'],
    [{ exitCode: 124 }, rules(true, 75), 'broken'],
    [{ timedOutAfterMs: 1 }, rules(true, 75), 'broken'],
    [{ timedOutAfterMs: 1 }, rules(true, 124), 'retry'],
  ])('%j under %j is %s', ([cycle, waiting, kind]) => expect(judge(cycle, waiting).kind).toBe(kind));

  test('the marker counts only as a whole line', () => {
    const texts = [
      'a\nvp-watch: no-event\nb',
      'avibe-watch: no-event\r',
      'usage: vp-watch: no-event',
      'vp-watch: no-events',
    ];
    expect(texts.map((text) => NO_EVENT_LINE.test(text))).toEqual([true, true, false, false]);
  });
});
