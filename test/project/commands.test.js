import { expect, test } from 'vitest';
import { allCommands, fullName, renderReference } from './command-reference.js';

const commands = await allCommands();

test('every command, argument and option has a description', () => {
  const undescribed = commands.flatMap((command) => [
    ...(command.description() ? [] : [fullName(command)]),
    ...[...command.registeredArguments, ...command.options]
      .filter((part) => !part.description)
      .map((part) => `${fullName(command)}: ${part.name()}`),
  ]);
  expect(commands.map(fullName)).toContain('vp config show');
  expect(undescribed).toEqual([]);
});

test('docs/commands.md is what `npm run docs` generates', async () => {
  await expect(renderReference(commands)).toMatchFileSnapshot('../../docs/commands.md');
});
