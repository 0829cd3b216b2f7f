import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { fullName } from '../project/command-reference.js';
import { scratch } from '../support/scratch.js';

const everyBelow = (command) => [command, ...command.commands.flatMap(everyBelow)];
const load = async (wanted) => everyBelow(await createProgram(wanted, true));

function examplesOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.split('\nExamples:\n')[1]?.match(/\S.*/g) ?? [];
}

/** The words that a shell would give vp, leaving out what is piped to it or from it. */
function wordsOf(line) {
  const [call] = /(?<=^|\| )vp( ("[^"]*"|'[^']*'|[^\s"'|<>#])+)*/.exec(line);
  return execFileSync('sh', ['-fc', `printf '%s\\0' ${call.replaceAll('$', '\\$')}`], { encoding: 'utf8' })
    .split('\0')
    .slice(1, -1);
}

test('every command has an example, and each example parses as that command', async () => {
  const described = (await load(() => true)).filter((command) => !command.parent || command.commands.length === 0);
  const lines = described.map((command) => [fullName(command), examplesOf(command)]);
  expect(lines.filter(([, own]) => own.length === 0).map(([name]) => name)).toEqual([]);

  for (const [name, own] of lines) {
    const reached = [];
    for (const words of own.map(wordsOf)) {
      const commands = await load((path) => path.every((word, place) => words[place] === word));
      for (const command of commands.filter((one) => one.commands.length === 0))
        command.action(() => reached.push(fullName(command)));
      await expect(commands[0].parseAsync(words, { from: 'user' }), words.join(' ')).resolves.toBeDefined();
    }
    if (name !== 'vp') expect(reached).toContain(name);
  }
});

test.for([
  ['bord', 'Did you mean board?'],
  ['work', 'Did you mean vp board work?'],
  ['board login', 'Did you mean vp login?'],
  ['board list --jsn', 'Did you mean --json?'],
  ['board work --agnet claude', 'Did you mean --agent for --agnet?'],
])('vp %s gets a suggestion', async ([line, suggestion]) => {
  expect(await scratch().vp(line.split(' '))).toMatchObject({ code: 2, stderr: expect.stringContaining(suggestion) });
});

test("the worker's own build shows its examples", async () => {
  expect(await scratch().ok(['board', 'work', '--help'])).toContain('Examples:\n  vp board work --agent claude\n');
});
