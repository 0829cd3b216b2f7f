import { CommanderError } from 'commander';
import { codeOf, EXIT, messageOf, UserError } from '../errors.ts';
import { plain } from '../text/plain.ts';
import { COMMANDS } from './commands.ts';
import { createProgram } from './program.ts';

// A closed pipe or terminal must not end a worker in the middle of a card.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!['EPIPE', 'EIO'].includes(codeOf(error) ?? '')) process.exitCode = EXIT.error;
  });
}

run(withHelpLast(process.argv.slice(2))).catch((error: unknown) => {
  process.exitCode = fail(error);
});

async function run(args: string[]): Promise<void> {
  const words = args.filter((word) => word !== 'help');
  // A shell asks about the command that follows `--`.
  const lines = words[0] === 'completion' ? [words, words.slice(words.indexOf('--') + 1)] : [words];
  const program = await createProgram(
    (path) => lines.some((line) => path.every((word, place) => line[place] === word)),
    args.some((word) => ['help', '--help', '-h'].includes(word)),
  );
  if (process.env.VP_CALLER !== undefined) {
    const { programForAgent } = await import('./agent-program.ts');
    return void (await (await programForAgent(program, words)).parseAsync(args, { from: 'user' }));
  }
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode !== 0)
      (await import('./suggest.ts')).suggest(program, COMMANDS, error);
    throw error;
  }
}

/** Commander's `help` reads one word, so `vp help board work` becomes `vp board help work`. */
function withHelpLast(args: string[]): string[] {
  const path: string[] = [];
  let tree = COMMANDS;
  for (const word of args[0] === 'help' ? args.slice(1, -1) : []) {
    const entry = tree[word];
    if (!entry || !('commands' in entry)) break;
    path.push(word);
    tree = entry.commands;
  }
  return path.length > 0 ? [...path, 'help', ...args.slice(path.length + 1)] : args;
}

function fail(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  const text = process.env.VP_DEBUG && error instanceof Error ? (error.stack ?? '') : messageOf(error);
  process.stderr.write(`error: ${plain(text)}\n`);
  return error instanceof UserError ? error.exitCode : EXIT.error;
}
