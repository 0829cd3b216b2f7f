import { type Command, Help } from 'commander';
import { EXIT, UserError } from '../errors.ts';
import { FILE_FLAG } from '../runs/api/protocol.ts';
import { send } from '../sandbox/child.ts';
import { flagsForAgents } from './for-agents.ts';
import { createProgram } from './program.ts';

const TOOLS = "\nThis run's own tools (read the task, report, ask a person): vp tool --help";

/** The program as an agent has it: what was not opened to agents is refused before any of its values is parsed. */
export async function programForAgent(built: Command, words: string[]): Promise<Command> {
  leaveWithOwner();
  // Only a command's own code knows whether it is open, so a list of commands needs all of it.
  const program = namesOneCommand(built, words) ? built : await createProgram(() => true);
  restrict(program, 'vp');
  // The first steps that a person is shown are not a run's.
  eventsOf(program).removeAllListeners('afterHelp');
  return program.addHelpText('after', TOOLS);
}

function namesOneCommand(parent: Command, [word, ...rest]: string[]): boolean {
  const named = parent.commands.find((command) => command.name() === word);
  return named !== undefined && (named.commands.length === 0 || namesOneCommand(named, rest));
}

function restrict(command: Command, name: string): void {
  const allowed = flagsForAgents(command) ?? [];
  const plain = new Help();
  command.configureHelp({
    visibleCommands: (parent) => plain.visibleCommands(parent).filter(isOpen),
  });
  command.hook('preSubcommand', (_, next) => {
    if (!isOpen(next)) throw refusal(`\`${name} ${next.name()}\` is for people, and a run cannot use it.`, 'vp');
  });
  for (const option of command.parent ? command.options : []) {
    const flag = option.long ?? option.flags;
    const open = allowed.includes(flag);
    if (!open) option.hideHelp();
    // Commander's own listener, which parses the value, comes after ours.
    eventsOf(command).prependListener(`option:${option.name()}`, (value) => {
      if (!open) throw refusal(`${flag} is for people, and a run cannot use it.`, name);
      if (FILE_FLAG.test(flag) && value !== '-') throw refusal(`A run's ${flag} must be a file in its sandbox.`, name);
    });
  }
  for (const inner of command.commands) restrict(inner, `${name} ${inner.name()}`);
}

function eventsOf(command: Command): NodeJS.EventEmitter {
  return command as Command & NodeJS.EventEmitter;
}

function isOpen(command: Command): boolean {
  return flagsForAgents(command) !== undefined || command.commands.some(isOpen);
}

function refusal(what: string, command: string): UserError {
  return new UserError(`${what} See what it can: ${command} --help`, EXIT.usage);
}

function leaveWithOwner(): void {
  const leave = (): void => send(-process.pid, 'SIGTERM');
  if (process.connected === false) leave();
  process.once('disconnect', leave).channel?.unref();
}
