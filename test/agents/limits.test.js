import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { faultInError } from '../../src/agents/faults.ts';
import { limitInError, limitNotice } from '../../src/agents/limits.ts';

const NOW = Date.parse('2027-01-02T14:41:36Z');
const CODEX =
  'You’ve hit your usage limit. Upgrade to Pro (https://chatgpt.com/explore/pro), ' +
  'visit https://chatgpt.com/settings/usage to purchase more credits or';

test.each([
  ['Claude AI usage limit reached|1798904496', '2027-01-02T15:41:36Z'],
  ['Claude usage limit reached. Your limit will reset at 3pm (America/Bogota).', '2027-01-02T20:00Z'],
  ["You've hit your 5-hour limit · resets 3:41pm (UTC)", '2027-01-02T15:41Z'],
  ["You've hit your 5-hour limit · resets 2:41pm (UTC)", '2027-01-02T14:41Z'],
  ["You've hit your limit · resets 7pm", '2027-01-02T18:00Z'],
  ["You've hit your limit · resets 1:30am (Asia/Dhaka)", '2027-01-02T19:30Z'],
  ["You've hit your limit · resets Apr 23 at 4pm (America/Recife)", '2027-04-23T19:00Z'],
  ["You've hit your session limit · resets 8:30pm (Asia/Tokyo)", '2027-01-03T11:30Z'],
  ["You've hit your weekly limit · resets 12am (Africa/Tunis)", '2027-01-02T23:00Z'],
  ["You've hit your session limit · resets in 2h 15m", '2027-01-02T16:56:36Z'],
  ["You're out of extra usage · resets 1pm (America/Los_Angeles)", '2027-01-02T21:00Z'],
  ['5-hour limit reached ∙ resets 12pm (UTC)', '2027-01-03T12:00Z'],
  [`${CODEX} try again at 3:41 PM.`, '2027-01-02T14:41Z'],
  [`${CODEX} try again at Jan 3rd, 2027 12:42 AM.`, '2027-01-02T23:42Z'],
  [`${CODEX} try again in 2 days 17 hours 14 minutes.`, '2027-01-05T07:55:36Z'],
  [`${CODEX} wait for limits to reset (every 5h and every week.).`, undefined],
  ["You've hit your limit · resets 7pm (No/Where)", undefined],
  ['You have exhausted your capacity on this model. Your quota will reset after 1h0m0s.', '2027-01-02T15:41:36Z'],
  ['You have exhausted your daily quota on this model.', undefined],
])('in Berlin, "%s" lifts at %s', (notice, instant) => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  onTestFinished(() => vi.unstubAllEnvs());
  const fault = { kind: 'usage-limit', resetsAt: instant && Date.parse(instant) };
  expect(limitNotice(`${notice}\n`, NOW)).toEqual(fault);
  expect(limitInError(`Working…\r\n\x1b[31mERROR: ${notice}\x1b[0m\r\nExiting.`, NOW)).toEqual(fault);
  expect(limitInError(JSON.stringify({ type: 'turn.failed', error: { message: notice } }), NOW)).toEqual(fault);
});

test.each([
  'FAILED tests/test_usage_limit.py::test_rate_limit_exceeded',
  "  ✗ shows You've hit your usage limit.",
  `AssertionError: expected "You've hit your limit · resets 7pm" to be shown`,
  'Error: rate limit exceeded',
  'expected 200, got 429 Too Many Requests',
  'Daily limit reached banner is missing',
  'write: Disk quota exceeded',
  'Prompt is too long',
])('"%s" is no fault', (text) => {
  expect([faultInError(text), limitNotice(text)]).toEqual([undefined, undefined]);
});

test.each([
  "You've hit your usage limit. That is the new banner's text, so nothing needed changing.",
  "You've hit your limit\n\nis what the page says already.",
  "The page now says: You've hit your limit · resets 7pm",
])('"%s" says more than a notice', (text) => {
  expect(limitNotice(text)).toBeUndefined();
});

test.each([
  ['API Error: Request rejected (429) · Slow down.', 'usage-limit'],
  ['exceeded retry limit, last status: 429 Too Many Requests', 'usage-limit'],
  ['Not logged in · Please run /login', 'login'],
  ['Invalid API key · Fix external API key', 'login'],
  ['unexpected status 401 Unauthorized: Incorrect API key provided.', 'login'],
  ['Your access token could not be refreshed because it has expired.', 'login'],
  ['Credit balance is too low', 'credit'],
  ['Quota exceeded. Check your plan and billing details.', 'credit'],
  ['Selected model is at capacity. Please try a different model.', 'provider'],
  ['We’re currently experiencing high demand, which may cause temporary errors.', 'provider'],
  ['stream disconnected before completion: Transport error', 'provider'],
])('"%s" is a fault of the kind %s', (text, kind) => {
  expect(faultInError(text)).toEqual({ kind });
});

const zones = fc.constantFrom(...Intl.supportedValuesOf('timeZone'));
const minutes = (from, to) => fc.integer({ min: Date.parse(from) / 60_000, max: Date.parse(to) / 60_000 });
const anyPlace = fc.tuple(zones, minutes('2026-01-01', '2030-01-01'));
const clockChanges = fc.tuple(
  fc.constant('America/New_York'),
  fc.oneof(minutes('2027-03-13', '2027-03-15'), minutes('2027-11-06', '2027-11-08')),
);
const newYear = fc.tuple(zones, minutes('2026-12-27', '2027-01-02'));

test.each([
  ['a time of day', {}, 22 * 60],
  ['a date and time', { month: 'short', day: 'numeric' }, 7 * 24 * 60],
])('%s in any zone is read back, across midnight, new year and clock changes', (_, date, furthest) => {
  fc.assert(
    fc.property(
      fc.oneof(anyPlace, clockChanges, newYear),
      fc.integer({ min: 1, max: furthest }),
      ([timeZone, minute], ahead) => {
        const [now, reset] = [minute * 60_000, (minute + ahead) * 60_000];
        const { format } = new Intl.DateTimeFormat('en-US', { timeZone, hour: 'numeric', minute: '2-digit', ...date });
        const { resetsAt } = limitInError(`You've hit your limit · resets ${format(reset)} (${timeZone})`, now);
        // When clocks go back, an hour is shown twice, and the earlier one is taken.
        expect(format(resetsAt)).toBe(format(reset));
        expect(reset - resetsAt).toBeOneOf([0, 1_800_000, 3_600_000]);
      },
    ),
    { numRuns: 300 },
  );
});

test('whatever follows a notice, the reset time is absent or a real instant', () => {
  const words = fc.array(
    fc.oneof(fc.constantFrom('Feb 31', 'at', 'in', '99', '7pm', '(UTC)', '9999', 'days'), fc.string()),
  );
  fc.assert(
    fc.property(words, (rest) => {
      const { resetsAt = 0 } = limitInError(`You've hit your limit · resets ${rest.join(' ')}`, NOW);
      expect(Number.isFinite(resetsAt)).toBe(true);
    }),
  );
});
