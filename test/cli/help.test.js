import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

test.for([
  ['bord', 'Did you mean board?'],
  ['work', 'Did you mean vp board work?'],
  ['board login', 'Did you mean vp login?'],
  ['board list --jsn', 'Did you mean --json?'],
  ['board work --agnet claude', 'Did you mean --agent for --agnet?'],
  ['version', "'version'\n(Did you mean vp --version?)"],
  ['board work -a claude --no-push', "'--no-push'\n(Leave it out"],
])('vp %s gets a suggestion', async ([line, suggestion]) => {
  expect(await scratch().vp(line.split(' '))).toMatchObject({ code: 2, stderr: expect.stringContaining(suggestion) });
});

test("the worker's own build shows its examples", async () => {
  expect(await scratch().ok(['board', 'work', '--help'])).toContain('Examples:\n  vp board work --agent claude\n');
});

test('help takes the whole name of a command', async () => {
  expect(await scratch().ok(['help', 'board', 'token', 'create'])).toMatch(
    /^Usage: vp board token create .*Examples:/s,
  );
});
