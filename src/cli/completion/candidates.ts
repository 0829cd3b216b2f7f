import type { Argument, Command, Option } from 'commander';
import { backendNames } from '../../agents/names.ts';
import { COLUMNS } from '../../board/records.ts';
import { inspectConfig } from '../../config/load.ts';
import { findPaths } from '../../config/paths.ts';
import { listProfiles } from '../../config/profiles.ts';

export interface Candidate {
  word: string;
  about: string;
}

const PATH = /^(path|file|folder|dir|directory|repo)$/;

// By the name of the option or argument.
const KNOWN: Record<string, () => string[]> = {
  agent: agentNames,
  'fallback-agent': agentNames,
  column: () => [...COLUMNS],
  profile: () => listProfiles(findPaths()),
  provider: () => Object.keys(inspectConfig(findPaths()).config.providers),
};

/** What may stand for the last of `words`, which is the one being typed. */
export function candidatesFor(program: Command, words: string[]): Candidate[] | 'files' {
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
  const found = awaiting ? valuesOf(awaiting) : inPlace(command, current, operands);
  return found === 'files' ? found : found.filter(({ word }) => word.startsWith(current));
}

function inPlace(command: Command, current: string, operands: number): Candidate[] | 'files' {
  const help = command.createHelp();
  const [, flag] = /^(--[^=]+)=/.exec(current) ?? [];
  if (flag) {
    const values = valuesOf(takingValue(command, flag));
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

function valuesOf(part: Option | Argument | undefined): Candidate[] | 'files' {
  if (!part) return [];
  const placeholder = 'flags' in part ? /<(.*)>/.exec(part.flags)?.[1] : part.name();
  if (PATH.test(placeholder ?? '')) return 'files';
  return (part.argChoices ?? KNOWN[part.name()]?.() ?? []).map((word) => ({ word, about: '' }));
}

function agentNames(): string[] {
  return backendNames(inspectConfig(findPaths()).config);
}
