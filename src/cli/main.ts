import { CommanderError } from 'commander';
import { codeOf, EXIT, messageOf, UserError } from '../errors.ts';
import { plain } from '../text/plain.ts';
import { createProgram } from './program.ts';

// A closed pipe or terminal must not end a worker in the middle of a card.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!['EPIPE', 'EIO'].includes(codeOf(error) ?? '')) process.exitCode = EXIT.error;
  });
}

const words = process.argv.slice(2).filter((word) => word !== 'help');
createProgram((path) => path.every((word, place) => words[place] === word))
  .then((program) => program.parseAsync())
  .catch((error: unknown) => {
    process.exitCode = fail(error);
  });

function fail(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  const text = process.env.VP_DEBUG && error instanceof Error ? (error.stack ?? '') : messageOf(error);
  process.stderr.write(`error: ${plain(text)}\n`);
  return error instanceof UserError ? error.exitCode : EXIT.error;
}
