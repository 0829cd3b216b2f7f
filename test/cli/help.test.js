import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { commandOf } from '../project/command-lines.js';
import { fullName } from '../project/command-reference.js';
import { scratch } from '../support/scratch.js';

const everyBelow = (command) => [command, ...command.commands.flatMap(everyBelow)];

function examplesOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.split('\nExamples:\n')[1]?.match(/\S.*/g) ?? [];
}

test('every command has an example, and each example parses as that command', async () => {
  const described = everyBelow(await createProgram(() => true, true)).filter(
    (command) => !command.parent || command.commands.length === 0,
  );
  const lines = described.map((command) => [fullName(command), examplesOf(command)]);
  expect(lines.filter(([, own]) => own.length === 0).map(([name]) => name)).toEqual([]);

  for (const [name, own] of lines) {
    const reached = [];
    for (const line of own) reached.push(await commandOf(line));
    if (name !== 'vp') expect(reached).toContain(name);
  }
});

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
