import { expect, test } from 'vitest';
import { workshop } from '../support/workshop.js';

async function workWith(name, script) {
  const env = { ANTHROPIC_API_KEY: 'dummy', OPENAI_API_KEY: 'dummy' };
  const shop = await workshop({ config: { agents: { [name]: { command: ['sh', '-c', script, name], env } } } });
  await shop.plan();
  const { code, output } = await shop.work(['--agent', name, '--once']);
  return { code, output, card: (await shop.show()).card };
}

test.each(['claude', 'codex'])(
  'a %s that is too old to start costs no attempt, and pauses the worker',
  async (name) => {
    const { code, output, card } = await workWith(name, 'echo "error: unknown option" >&2; exit 2');
    expect([code, card.column, card.attempts]).toEqual([1, 'planned', 0]);
    expect(output).toMatch(/exited with code 2 as it started\. Update .* error: unknown option/);
  },
);

test('an agent that fails after its first event costs an attempt', async () => {
  const { code, card } = await workWith('claude', `echo '{"type":"system"}'; exit 2`);
  expect([code, card.attempts]).toEqual([0, 1]);
});

test('an agent that names a missing login as it starts is answered with how to log in', async () => {
  const { output } = await workWith('claude', 'echo "Not logged in · Please run /login" >&2; exit 1');
  expect(output).toContain('vp login claude');
});
