import type { Command } from 'commander';
import { stringify } from 'yaml';
import type { AgentConfig, Config, Grant } from '../../config/config.ts';
import { inspectConfig } from '../../config/load.ts';
import { findPaths } from '../../config/paths.ts';
import { findCheckout } from '../../git/checkout.ts';
import { jsonOption, print, printJson, warn } from '../output.ts';

const MASK = '********';

export function define(command: Command): void {
  command.addOption(jsonOption()).action(async (options: { json?: boolean }) => {
    const root = await findCheckout(process.cwd());
    const { config, notices } = inspectConfig(findPaths(), root);
    for (const notice of notices) warn(notice);
    if (options.json) printJson(asWritten(config, root));
    else print(stringify(asWritten(config, root), { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd());
  });
}

/** The settings under the keys and in the forms that a config file uses. */
function asWritten(
  { board, defaultAgent, setByRepository: _, agents, grants, ...rest }: Config,
  root?: string,
): object {
  const eachAsWritten = (sections: Record<string, AgentConfig | Grant>): object =>
    Object.fromEntries(Object.entries(sections).map(([name, section]) => [name, sectionAsWritten(section)]));
  const hasGrants = Object.values(grants).some((grant) =>
    Object.values(grant).some((part) => Object.keys(part).length > 0),
  );
  return {
    board: { url: board.url, token: board.token && MASK },
    default_agent: defaultAgent,
    ...rest,
    notify: { ...rest.notify, webhook: rest.notify.webhook && MASK },
    agents: eachAsWritten(agents),
    repositories: root && hasGrants ? { [root]: eachAsWritten(grants) } : {},
  };
}

function sectionAsWritten(section: AgentConfig | Grant): object {
  return {
    ...section,
    // A variable's name does not tell whether its value is secret.
    env: Object.fromEntries(Object.keys(section.env).map((name) => [name, MASK])),
    mounts: section.mounts.map(({ source, target, writable }) => `${source}:${target}:${writable ? 'rw' : 'ro'}`),
  };
}
