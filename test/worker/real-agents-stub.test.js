import { expect, test } from 'vitest';
import { workshop } from '../support/workshop.js';

/** Has the stub work one card, whose text names the script. */
async function workWith(script, flags = [], config = {}) {
  const shop = await workshop({ config });
  await shop.plan('Try it', '--details', `stub: ${script}`);
  const { code } = await shop.work(['--agent', 'stub', '--once', ...flags]);
  const { card, reports } = await shop.show();
  const [run] = await shop.json(['task', 'list']);
  return { shop, code, card, run, report: reports[0] };
}

test.each([
  ['report-and-finish', 'Working on it.'],
  ['ask-then-finish', 'told to decide for itself: Shall I write the file?'],
  ['permission-then-finish', 'I have permission.'],
])('%s reaches Review, and leaves when its stdin closes', async (script, said) => {
  const { shop, card, run } = await workWith(script, [], { sessionExitSeconds: 20 });

  expect([card.column, run.exitCode]).toEqual(['review', 0]);
  expect(shop.g('show', 'vp-1:stub-VP-1.txt')).toBe('The stub worked on VP-1.');
  expect(await shop.cli(['task', 'logs', run.id])).toContain(said);
});

test('crash costs an attempt, and the card says how the agent died', async () => {
  const { code, card, report } = await workWith('crash');
  expect([code, card.column, card.attempts, report.outcome]).toEqual([0, 'planned', 1, 'failed']);
  expect(report.failureReason).toMatch(/exited with code 3.*The stub crashed/);
});

test('hang is ended by the time limit', async () => {
  const { card, report } = await workWith('hang', ['--timeout', '1s']);
  expect([card.column, card.attempts, report.outcome]).toEqual(['planned', 1, 'timed_out']);
});

test.each([
  ['lingers, and is ended', '0', 143],
  ['leaves at once', '1', 0],
])('usage-limit costs no attempt when the stub %s', async (_, exits, exitCode) => {
  const { card, report, run } = await workWith('usage-limit', ['-e', `VP_STUB_EXIT=${exits}`], {
    sessionExitSeconds: exits === '1' ? 20 : 0.2,
  });
  expect([card.column, card.attempts, report.outcome, run.exitCode]).toEqual(['planned', 0, 'usage_limit', exitCode]);
});
