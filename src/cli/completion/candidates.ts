import type { Argument, Command, Option } from 'commander';
import { COLUMNS } from '../../board/records.ts';

export interface Candidate {
  word: string;
  about: string;
}

const PATH = /^(path|file|folder|dir|directory|repo)$/;

type Found = Promise<Candidate[] | 'files'>;

/** What may stand for the last of `words`, which is the one being typed. */
export async function candidatesFor(program: Command, words: string[]): Found {
  const current = words.at(-1) ?? '';
  let command = program;
  let awaiting: Option | undefined;
  let operands = 0;
  for (const word of words.slice(0, -1)) {
    if (word === '--') return 'files';
    const child = operands === 0 && command.commands.find((one) => one.name() === word);
    if (awaiting) awaiting = undefined;
    else if (word.startsWith('-')) awaiting = takingValue(command, word);
    else if (child) command = child;
    else if (word !== 'help' || command.commands.length === 0) operands++;
  }
  const found = await (awaiting ? valuesOf(awaiting) : inPlace(command, current, operands));
  return found === 'files' ? found : found.filter(({ word }) => word.startsWith(current));
}

async function inPlace(command: Command, current: string, operands: number): Found {
  const help = command.createHelp();
  const [, flag] = /^(--[^=]+)=/.exec(current) ?? [];
  if (flag) {
    const values = await valuesOf(takingValue(command, flag));
    return values === 'files' ? values : values.map(({ word, about }) => ({ word: `${flag}=${word}`, about }));
  }
  if (current.startsWith('-'))
    return help
      .visibleOptions(command)
      .flatMap(({ long, description }) => (long ? { word: long, about: description } : []));
  if (command.commands.length > 0 && operands === 0)
    return help.visibleCommands(command).map((child) => ({ word: child.name(), about: child.description() }));
  const last = command.registeredArguments.at(-1);
  return valuesOf(command.registeredArguments[operands] ?? (last?.variadic ? last : undefined));
}

function takingValue(command: Command, flag: string): Option | undefined {
  return command.options.find(({ long, short, required }) => required && [long, short].includes(flag));
}

async function valuesOf(part: Option | Argument | undefined): Found {
  if (!part) return [];
  const placeholder = 'flags' in part ? /<(.*)>/.exec(part.flags)?.[1] : part.name();
  if (PATH.test(placeholder ?? '')) return 'files';
  return (part.argChoices ?? (await knownValues(part.name()))).map((word) => ({ word, about: '' }));
}

/** By the name of the option or argument. The config and the store are loaded only for a Tab that needs them. */
async function knownValues(name: string): Promise<readonly string[]> {
  const kind = name.replace('fallback-', '');
  if (kind === 'agent' || kind === 'profile' || kind === 'provider') return (await import('./names.ts')).namesOf(kind);
  return kind === 'column' ? COLUMNS : [];
}
