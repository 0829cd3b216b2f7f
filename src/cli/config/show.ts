import type { Command } from 'commander';
import { stringify } from 'yaml';
import type { AgentConfig, Config } from '../../config/config.ts';
import { inspectConfig } from '../../config/load.ts';
import { findPaths } from '../../config/paths.ts';
import { findCheckout } from '../../git/checkout.ts';
import { jsonOption, print, printJson, warn } from '../output.ts';

const MASK = '********';

export function define(command: Command): void {
  command.addOption(jsonOption()).action(async (options: { json?: boolean }) => {
    const { config, notices } = inspectConfig(findPaths(), await findCheckout(process.cwd()));
    for (const notice of notices) warn(notice);
    if (options.json) printJson(asWritten(config));
    else print(stringify(asWritten(config), { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd());
  });
}

/** The settings under the keys and in the forms that a config file uses. */
function asWritten({ board, defaultAgent, verifyFrom: _, agents, ...rest }: Config): object {
  return {
    board: { url: board.url, token: board.token && MASK },
    default_agent: defaultAgent,
    ...rest,
    agents: Object.fromEntries(Object.entries(agents).map(([name, agent]) => [name, agentAsWritten(agent)])),
  };
}

function agentAsWritten(agent: AgentConfig): object {
  return {
    ...agent,
    // A variable's name does not tell whether its value is secret.
    env: Object.fromEntries(Object.keys(agent.env).map((name) => [name, MASK])),
    mounts: agent.mounts.map(({ source, target, writable }) => `${source}:${target}:${writable ? 'rw' : 'ro'}`),
  };
}
