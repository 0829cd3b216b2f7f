import { expect, test } from 'vitest';
import { COMMIT_HELLO } from '../support/mock-model.js';
import { nightShop } from '../support/night.js';
import { realAgent } from '../support/real-agents.js';
import { asked } from './rig.js';

const QUESTION = { text: 'Which colour?', choices: ['Teal', 'Red'] };

test.each([
  ['claude', 'bubblewrap'],
  ['codex', 'bubblewrap'],
  ['claude', 'podman'],
  ['codex', 'docker'],
])('the real %s in %s asks a question and permissions, which the command line decides', async (name, kind) => {
  const shop = await nightShop({ kind });
  const settings = { image: shop.image, env: { SHARED: shop.shared }, mounts: [`${shop.shared}:rw`] };
  const { flags, mock, config, env } = await realAgent(shop, name, { settings });
  shop.configure(config);
  mock.play([
    { vp: 'ask', input: QUESTION },
    { shell: 'touch "$SHARED/denied"' },
    { shell: COMMIT_HELLO },
    { say: 'Done.' },
  ]);
  await shop.plan();
  const worker = shop.startWork([...flags, '--permissions', 'ask'], { env });

  await shop.cli(['inbox', 'answer', await asked(worker), 'A dark teal']);
  await shop.cli(['inbox', 'deny', await asked(worker, 1), 'Leave that folder alone']);
  const id = await asked(worker, 2);
  expect(await shop.json(['inbox'])).toMatchObject([{ id, tool: 'Bash', text: COMMIT_HELLO }]);
  await shop.cli(['inbox', 'allow', id]);

  expect((await worker.done).stdout).toContain('Handed VP-1 over');
  expect(mock.heard()).toMatch(/A dark teal.*Leave that folder alone/);
  expect(() => shop.read('denied')).toThrow('ENOENT');
});

test.each([
  ['claude', "vp's tool", { vp: 'ask', input: QUESTION }],
  ['claude', 'its own tool', { question: QUESTION.text, choices: QUESTION.choices }],
  ['codex', "vp's tool", { vp: 'ask', input: QUESTION }],
  ['codex', 'its own tool', { question: QUESTION.text, choices: QUESTION.choices }],
])('the real %s is parked in the middle of %s, and the answer resumes its session', async (name, _, step) => {
  const shop = await nightShop();
  const { flags, mock } = await shop.real(name);
  mock.play([{ shell: 'echo "Read the moss" > draft.txt' }, step, { shell: COMMIT_HELLO }, { say: 'Done.' }]);
  await shop.plan();

  await shop.work([...flags, '--answer-wait', '1s']);
  expect(shop.g('show', 'vp-1:draft.txt')).toBe('Read the moss');
  await shop.cli(['inbox', 'answer', 'VP-1', 'A dark teal']);
  await shop.work(flags);

  expect(await shop.story()).toMatchObject({ column: 'review', attempts: 0, reports: ['needs_input', 'done'] });
  expect(mock.heard()).toMatch(/Read the moss.*has its answer.*A dark teal/);
});

test('a turn that comes to nothing for want of an approval parks its card, uncounted', async () => {
  const shop = await nightShop();
  const { flags } = await shop.real('claude');
  await shop.plan();

  await shop.work([...flags, '--permissions', 'ask', '--answer-wait', '0']);

  const question = expect.stringMatching(/^Nobody approved this in time.*git commit/);
  expect((await shop.show()).card).toMatchObject({ attempts: 0, question });
});

test("the stub's scripts report blocked when nobody is there, and finish after an answer", async () => {
  const shop = await nightShop();
  for (const script of ['ask-then-finish', 'permission-then-finish'])
    await shop.plan('Try it', '--details', `stub: ${script}`);

  await shop.work(['--agent', 'stub', '--permissions', 'ask', '--answer-wait', '0.1s']);
  expect((await shop.json(['inbox'])).map(({ text }) => text)).toEqual([
    'Shall I write the file?',
    'Permission to run git commit was refused.',
  ]);
  for (const key of ['VP-1', 'VP-2']) await shop.cli(['board', 'answer', key, 'Yes']);

  expect((await shop.work(['--agent', 'stub'])).stdout).toContain('Handed over 2 task(s)');
  expect(await shop.cli(['task', 'logs', 'VP-1'])).toContain('Turn 2 of session');
});

test("the stub's usage limit frees its slot and the profile, although the stub would linger for ever", async () => {
  const shop = await nightShop();
  await shop.plan('Try it', '--details', 'stub: usage-limit');
  await shop.startWork(['--agent', 'stub', '--poll', '1h']).until(/No claims until/);

  expect((await shop.work(['--name', 'other'])).stdout).toContain('Handed VP-1 over');
});

test('an agent that cannot put its approvals to a person is refused before any claim', async () => {
  const shop = await nightShop();
  const { flags } = await shop.real('opencode');
  await shop.plan();

  const { code, stderr } = await shop.work([...flags, '--permissions', 'ask']);

  expect([code, stderr, (await shop.story()).history]).toEqual([
    2,
    expect.stringContaining('These agents can: claude, codex'),
    [],
  ]);
});
