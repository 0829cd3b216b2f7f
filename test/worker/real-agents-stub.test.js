import { expect, test } from 'vitest';
import { asked } from '../inbox/rig.js';
import { workshop } from '../support/workshop.js';

/** Has the stub work one card, whose text names the script. `decision` is typed once it asks. */
async function workWith(script, flags = [], config = {}, [verb, ...words] = []) {
  const shop = await workshop({ config });
  await shop.plan('Try it', '--details', `stub: ${script}`);
  const worker = shop.startWork(['--agent', 'stub', '--once', ...flags]);
  if (verb) await shop.cli(['inbox', verb, await asked(worker), ...words]);
  const { code } = await worker.done;
  const { card, reports } = await shop.show();
  const [run] = await shop.json(['task', 'list']);
  return { shop, code, card, run, report: reports[0] };
}

test.each([
  ['report-and-finish', [], /\[Progress: Working on it.\][\s\S]*\[Done: /],
  ['ask-then-finish', ['answer', 'Yes'], /\[Answered by user: Yes\]\nI have my answer/],
  ['permission-then-finish', ['allow'], /\[Allowed once by user.\]\nI have permission/],
])('%s reaches Review, and leaves when its stdin closes', async (script, decision, said) => {
  const { shop, card, run } = await workWith(script, ['--permissions', 'ask'], { sessionExitSeconds: 20 }, decision);

  expect([card.column, run.exitCode]).toEqual(['review', 0]);
  expect(shop.g('show', 'vp-1:stub-VP-1.txt')).toBe('The stub worked on VP-1.');
  expect(await shop.cli(['task', 'logs', run.id])).toMatch(said);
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
