import { statSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';
import { expandPath } from '../../config/paths.ts';
import { UserError } from '../../errors.ts';
import { shellWord } from '../../sandbox/entry.ts';
import { isProgram } from '../../sandbox/programs.ts';
import type { Command, Waiting } from '../../triggers/trigger.ts';
import type { TriggerFlags } from './flags.ts';
import { misuse, refuseAny } from './misuse.ts';

const DEFAULT_TIMEOUT_MS = 6 * 3_600_000;
const LONGEST_COMMAND = 64 * 1024;

export function readCommand(
  flags: TriggerFlags,
  words: string[],
  was: Command | undefined,
  onHost: boolean,
): Command | undefined {
  const given = readWords(flags, words);
  const base = given ?? was;
  if (!base)
    return void refuseAny(flags, ['timeout', 'onFailure'], 'is for a command. Give one with --shell, or after --.');
  if (Buffer.byteLength(base.text) > LONGEST_COMMAND)
    throw misuse('The command is longer than 64 KB. Put it in a script.');
  const command = {
    argv: base.argv,
    text: base.text,
    timeoutMs: flags.timeout ?? was?.timeoutMs ?? DEFAULT_TIMEOUT_MS,
  };
  if (!onHost) {
    refuseAny(flags, ['cwd'], "is not for an agent's command, which runs in a sandbox.");
    return command;
  }
  const cwd = flags.cwd === undefined && was?.host ? was.host.cwd : requireFolder(flags.cwd ?? '.');
  if (words[0]) requireProgram(words[0], cwd);
  return { ...command, host: { cwd, path: given ? process.env.PATH : was?.host?.path } };
}

/** A name for a command. Agents are shown names, so it has none of the arguments or variables, where a secret may be. */
export function programOf({ text }: Command): string {
  return basename(/^\s*([\w./~+-]+)(\s|;|$)/.exec(text)?.[1] ?? '') || 'command';
}

export function readWaiting(flags: TriggerFlags, was: Waiting | undefined): Waiting {
  return {
    forever: flags.once ? false : (flags.forever ?? was?.forever ?? false),
    retryExitCodes: flags.retryExitCode ?? was?.retryExitCodes ?? [75],
    retryDelayMs: flags.retryDelay ?? was?.retryDelayMs ?? 30_000,
    lifetimeMs: flags.lifetimeTimeout ?? was?.lifetimeMs ?? 0,
  };
}

function readWords({ shell }: TriggerFlags, words: string[]): Pick<Command, 'argv' | 'text'> | undefined {
  if (words.length === 0) return shell === undefined ? undefined : { argv: ['sh', '-c', shell], text: shell };
  // A message without its flag, or a cron expression without its quotes, must not be run as a program.
  if (process.argv.at(-words.length - 1) !== '--')
    throw misuse(
      `"${words[0]}" belongs to no flag. Put a value with spaces in quotes, a message after --message, and a command after --.`,
    );
  if (shell !== undefined) throw misuse('Give the command once: with --shell, or after --.');
  if (!words[0]?.trim()) throw misuse('The command after -- is blank.');
  return { argv: words, text: words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellWord(word))).join(' ') };
}

/** A slip is told now, and not at the first firing. */
function requireProgram(program: string, cwd: string): void {
  const folders = program.includes('/') ? [''] : (process.env.PATH ?? '').split(delimiter);
  if (folders.some((folder) => isProgram(resolve(cwd, folder, program)))) return;
  const where = program.includes('/') ? `an executable file, seen from ${cwd}` : 'a program on your PATH';
  throw misuse(`"${program}" is not ${where}. For a line of shell, or a program that comes later, use --shell.`);
}

function requireFolder(given: string): string {
  const path = expandPath(given);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  throw new UserError(`--cwd ${path} is not a folder. Name one that exists.`);
}
