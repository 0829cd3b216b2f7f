import { expect, test } from 'vitest';
import { SUMMARY } from '../support/mock-model.js';
import { nightShop } from '../support/night.js';

test('the real claude resumes its session after the answer to its question', async () => {
  const shop = await nightShop();
  const { flags, mock } = await shop.real('claude', { summary: 'I read the moss.\nNEEDS INPUT: Which colour?' });
  await shop.plan();
  await shop.work(flags);
  await shop.cli(['board', 'answer', 'VP-1', 'Teal']);
  mock.script.summary = SUMMARY;

  await shop.work(flags);

  expect(await shop.story()).toMatchObject({ column: 'review', reports: ['needs_input', 'done'] });
  expect(JSON.stringify(mock.requests.at(-1).body.messages)).toMatch(/I read the moss.*has its answer.*Teal/);
});

test("a rework continues on the card's branch if it is the card's own or unused, and never on the user's", async () => {
  const shop = await nightShop({ remote: true });
  const keys = shop.planMany(4);
  await shop.work(['--once', '--branch-template', 'old/{key}']);
  shop.g('branch', 'release');
  shop.g('update-ref', 'refs/remotes/origin/stable', 'HEAD');
  for (const [index, branchName] of ['old/vp-1', 'elsewhere', 'release', 'stable'].entries()) {
    const replan = () => shop.board.call('PATCH', `/api/board/${keys[index]}`, { column: 'planned' });
    replan();
    shop.board.call('POST', '/api/board/claim', { projectId: 'VP', assignee: 'day', task: keys[index] });
    shop.board.call('POST', `/api/board/${keys[index]}/handover`, { assignee: 'day', branchName });
    replan();
  }

  await shop.work();

  expect(keys.map((key) => shop.board.card(key).branchName)).toEqual(['old/vp-1', 'elsewhere', 'vp-3', 'vp-4']);
  expect(['old/vp-1', 'release'].map((branch) => shop.g('rev-list', '--count', `HEAD..${branch}`))).toEqual(['2', '0']);
});
