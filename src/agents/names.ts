import type { Config } from '../config/config.ts';
import { suggestKey } from '../config/spelling.ts';
import { UserError } from '../errors.ts';

const BUILT_IN = ['claude', 'codex', 'gemini', 'opencode', 'stub'];
const ALIASES = new Map([
  ['c', 'claude'],
  ['x', 'codex'],
  ['g', 'gemini'],
  ['o', 'opencode'],
]);

/** The built-in backends, and the programs that the config defines. */
export function backendNames({ agents }: Config): string[] {
  return [...new Set([...BUILT_IN, ...Object.keys(agents).filter((name) => agents[name]?.command)])];
}

export function findBackend(config: Config, given: string): string | undefined {
  const names = backendNames(config);
  const lower = given.toLowerCase();
  return [given, lower, ALIASES.get(lower)].find((candidate) => candidate && names.includes(candidate));
}

/** An entry that is neither built in nor has a command is unused. That is right only for the Python tool's other agents. */
export function refuseNearMisses({ agents }: Config): void {
  for (const [name, { command }] of Object.entries(agents)) {
    if (command || BUILT_IN.includes(name)) continue;
    const suggestion = suggestKey(ALIASES.get(name) ?? name, BUILT_IN);
    if (suggestion) {
      throw new UserError(`agents.${name} in config.yaml is not a built-in agent, and has no command. ${suggestion}`);
    }
  }
}
