import { describe, expect, test } from 'vitest';
import { testTurnsOf } from './real-turns.js';
import { realWorkshop } from './turns.js';

const HOUR_MS = 3_600_000;

describe.each(['claude', 'codex'])('the real %s', (name) => {
  testTurnsOf(name);

  test('learns when a usage limit lifts, and keeps the commit made before it', async () => {
    const { turn, mock, git } = await realWorkshop(name, { script: { scenario: 'limit-after-work' } });
    const subscription = {
      provider: undefined,
      env: { ANTHROPIC_BASE_URL: mock.url, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' },
    };
    const before = Date.now() - 1000;

    const { fault } = (await turn(name === 'claude' ? subscription : {})).result;

    expect(fault.kind).toBe('usage-limit');
    expect(fault.resetsAt).toBeGreaterThan(before + HOUR_MS);
    expect(fault.resetsAt).toBeLessThanOrEqual(Date.now() + HOUR_MS);
    expect(git('log', '-1', '--format=%s')).toBe('Add hello.txt');
  });
});

test('the real claude is told that nobody can answer its question', async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
  const { turn, lastRequest } = await realWorkshop('claude', {
    script: { tool: { name: 'AskUserQuestion', input: { questions } } },
  });

  const { result, textOf } = await turn({ ikwid: true });

  expect(result.ok).toBe(true);
  expect(textOf('notice').join()).toContain('Which colour?');
  expect(lastRequest()).toContain('Decide yourself');
});

test('the real claude prices each turn alone, also while it runs, and stops itself at a budget for that turn', async () => {
  const { turn, mock } = await realWorkshop('claude');
  const first = await turn();
  const price = first.result.usage.costUsd;
  expect(price).toBeGreaterThan(0);

  const within = await turn({ resume: first.id, budgetUsd: price * 1.2 });
  expect(within.result).toMatchObject({ ok: true, usage: { costUsd: expect.closeTo(price, 9) } });

  const over = await turn({ resume: first.id, budgetUsd: price / 4 });
  expect(over.result).toMatchObject({
    ok: false,
    fault: { kind: 'budget' },
    usage: { inputTokens: 100, costUsd: expect.closeTo(price / 2, 9) },
  });

  mock.script.command = 'sleep 1000';
  const killed = await turn({ resume: first.id, onEvent: ({ usage }, run) => usage?.costUsd && run.kill() });
  expect(killed.all('usage').at(-1).usage.costUsd).toBeCloseTo(price / 2, 4);
});
