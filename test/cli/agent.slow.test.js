import { expect, test } from 'vitest';
import { inside } from '../support/inside.js';
import { realAgent } from '../support/real-agents.js';
import { scratch } from '../support/scratch.js';
import { workshop } from '../support/workshop.js';

test('bad input is refused with its fix, and changes nothing', async () => {
  const machine = scratch();
  const create = (name, ...more) => ['create', name, '--backend', 'claude', ...more];
  const before = await machine.json(['agent', ...create('critic', '--system-prompt', 'Be harsh.')]);
  const fromFile = (name, content) => ['update', 'critic', '--system-prompt-file', machine.write(name, content)];

  for (const [args, message] of [
    [create('two words'), /"two words" cannot name an agent/],
    [create('X'), /x is the name of a backend/],
    [create('CRITIC'), /exists already.*vp agent update critic/],
    [['create', 'other', '--backend', 'critic'], /no backend "critic".*claude, codex/],
    [create('other', '--reasoning-effort', 'huge'), /"huge".*low, medium, high/],
    [['create', 'other', '--backend', 'gemini', '--reasoning-effort', 'low'], /gemini. It takes none/],
    [create('other', '--description', 'one\ntwo'), /description has .* a line break/],
    [fromFile('long', 'x'.repeat(100_001)), /system prompt has 100001 characters/],
    [fromFile('huge', 'x'.repeat(3e6)), /too long for a system prompt/],
    [fromFile('empty', '\n'), /is empty/],
    [fromFile('binary', Buffer.from([0xff, 0])), /UTF-8/],
    [['update', 'critic'], /Nothing to change/],
    [['update', 'critic', '--enable', '--disable'], /cannot be used with/],
    [['remove', 'claude'], /claude is a backend/],
    [['show', 'nobody'], /no agent "nobody"/],
  ]) {
    const { code, stderr } = await machine.vp(['agent', ...args]);
    expect([code > 0, stderr]).toEqual([true, expect.stringMatching(message)]);
  }
  expect(await machine.json(['agent', 'list', '--all'])).toEqual([before]);
});

test('a removed agent is archived: it can be brought back, or its name used again', async () => {
  const machine = scratch();
  const agent = (...args) => machine.json(['agent', ...args]);
  await agent('create', 'critic', '--backend', 'claude', '--model', 'large');
  await agent('remove', 'critic');
  expect([await agent('list'), await agent('list', '--all')]).toMatchObject([[], [{ status: 'archived' }]]);
  expect(await agent('update', 'critic', '--enable')).toMatchObject({ status: 'enabled', model: 'large' });
  await agent('remove', 'critic');
  expect(await agent('create', 'critic', '--backend', 'codex')).toMatchObject({ backend: 'codex', model: null });
});

test("an agent manages its project's own agents, and nobody else's", async () => {
  const shop = await workshop();
  await shop.cli(['agent', 'create', 'theirs', '--backend', 'stub']);
  const run = await inside(shop);
  const refusal = async (live, command) => (await live.sh(`vp agent ${command}`)).stderr;

  await run.ok('echo "Be brief." > /tmp/prompt; vp agent create ours --backend stub --system-prompt-file /tmp/prompt');
  await run.ok('vp agent create used --backend stub && vp agent update ours --model small');
  expect(await run.json('vp agent show ours --json')).toMatchObject({ systemPrompt: 'Be brief.', model: 'small' });
  await shop.work(['--agent', 'used', '--once', '--parallel', '--name', 'second']);
  for (const command of ['remove theirs', 'update theirs --disable', 'update used --model x'])
    expect(await refusal(run, command)).toContain('only a person can change it');
  await shop.cli(['agent', 'remove', 'theirs']);
  expect(await refusal(run, 'create theirs --backend stub')).toContain('is taken');
  await run.leave();

  await shop.cli(['board', 'project', 'create', 'OT']);
  await shop.cli(['board', 'add', 'Elsewhere', '--project', 'OT', '--repo', shop.repo]);
  const begin = () => ({ worker: shop.start(['board', 'work', 'OT', '--agent', 'mine', '--once']) });
  const other = await inside(shop, { name: 'other', begin });
  expect((await other.json('vp agent list --all --json')).map(({ name }) => name)).toEqual(['theirs']);
  for (const command of ['show ours', 'remove ours'])
    expect(await refusal(other, command)).toContain('no agent "ours"');
  expect((await other.sh('vp task create ours Hello')).stderr).toContain('no agent "ours"');
  await other.leave();
});

test.each(['claude', 'codex'])('the real %s works a card as a named agent', async (name) => {
  const shop = await workshop();
  const { mock, config, env } = await realAgent(shop, name);
  shop.configure(config);
  const settings = ['--model', name === 'claude' ? 'claude-opus-5-5' : 'chosen', '--reasoning-effort', 'low'];
  await shop.cli(['agent', 'create', 'critic', '--backend', name, ...settings, '--system-prompt', 'Be a walrus.']);
  await shop.plan();

  await shop.work(['--agent', 'critic', '--provider', 'mock', '--once'], { env });

  const { model, output_config, reasoning } = mock.requests[0].body;
  expect([(await shop.show()).card.column, model, (output_config ?? reasoning).effort]).toEqual([
    'review',
    settings[1],
    'low',
  ]);
  expect(mock.heard().includes('Be a walrus.')).toBe(true);
});

test('a polling worker takes up a change at its next card, and spends no attempt while its agent is disabled', async () => {
  const shop = await workshop({ script: 'echo "$VP_MODEL" > model' });
  await shop.cli(['agent', 'create', 'critic', '--backend', 'mine', '--model', 'small']);
  await shop.plan();
  const worker = shop.startWork(['--agent', 'critic', '--poll', '1h']);
  await worker.until(/VP-1.*Review/);

  await shop.cli(['agent', 'update', 'critic', '--model', 'large']);
  await shop.plan();
  await worker.until(/VP-2.*Review/);
  expect(['vp-1', 'vp-2'].map((branch) => shop.g('show', `${branch}:model`))).toEqual(['small', 'large']);

  await shop.cli(['agent', 'update', 'critic', '--disable']);
  await shop.plan();
  await worker.until(/critic is disabled.*No claims until/s);
  await shop.cli(['agent', 'update', 'critic', '--enable']);
  await shop.cli(['board', 'resume']);
  await worker.until(/VP-3.*Review/);
  expect((await shop.show('VP-3')).reports.filter(({ outcome }) => outcome === 'failed')).toEqual([]);
});
