import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { workshop } from '../support/workshop.js';

test('a named agent works a card with its settings, until it is removed', async () => {
  const shop = await workshop();
  shop.setScript('{ echo "$VP_MODEL $VP_REASONING_EFFORT"; head -n 1; cat "$VP_MCP_CONFIG"; } > seen');
  const settings = ['--model', 'large', '--reasoning-effort', 'high', '--description', 'Finds flaws'];
  await shop.cli(['agent', 'create', 'Critic', '--backend', 'mine', ...settings, '--system-prompt', 'Be harsh.']);
  await shop.plan('Try it');

  await shop.work(['--agent', 'critic', '--once']);

  expect(shop.g('show', 'vp-1:seen')).toMatch(/^large high\nBe harsh\.\n\{"mcpServers"/);
  expect(await shop.cli(['agent', 'remove', 'critic'])).toContain('vp agent update critic --enable');
  const { code, stderr } = await shop.work(['--agent', 'critic', '--once']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('The agent critic was removed')]);
});

test('update changes only what it is given, and an empty value clears', async () => {
  const machine = scratch();
  await machine.ok(['agent', 'create', 'critic', '--backend', 'x', '--model', 'small', '--description', 'Finds flaws']);

  const update = ['agent', 'update', 'critic', '--model', '', '--system-prompt-file', '-', '--disable'];
  await machine.ok(update, { input: 'Be harsh.\u001b[2J\nAlways.\n' });

  expect(await machine.json(['agent', 'list'])).toMatchObject([
    { backend: 'codex', model: null, description: 'Finds flaws', status: 'disabled' },
  ]);
  expect(await machine.ok(['agent', 'show', 'critic'])).toContain('  | Be harsh.<U+001B>[2J\n  | Always.');
});
