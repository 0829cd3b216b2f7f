import { createProgram } from '../../src/cli/program.ts';
import { fullName } from './command-reference.js';

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'|<>#;&)])+/g;
const CALL = new RegExp(`(?<=^|[\\s(])vp(?: +${WORD.source})+`, 'g');

/** Each call of vp in a shell line, without what is piped to it or from it. */
export function callsIn(line) {
  return line.replace(/(^|\s)#.*/, '').match(CALL) ?? [];
}

/** Parses the line's first call with the real program, and names the command that would run. Throws if it is refused. */
export async function commandOf(line) {
  const [, ...words] = callsIn(line)[0]
    .match(WORD)
    .map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  const program = await createProgram((path) => path.every((word, place) => words[place] === word));
  let reached;
  const disarm = (command) => {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    for (const inner of command.commands) disarm(inner);
    if (command.commands.length > 0 && !command._actionHandler) return;
    command.action(() => {
      reached = fullName(command);
    });
  };
  disarm(program);
  await program.parseAsync(words, { from: 'user' }).catch((error) => {
    if (error.exitCode !== 0) throw new Error(`${line}: ${error.message}`);
  });
  return reached;
}
