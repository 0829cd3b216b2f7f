import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { findPaths } from '../../config/paths.ts';
import { agentsIn, listProfiles } from '../../config/profiles.ts';
import { jsonOption, printJson, printTable, warn } from '../output.ts';

export function define(command: Command): void {
  command.addOption(jsonOption()).action((options: { json?: boolean }) => {
    const paths = findPaths();
    const { config, notices } = loadConfig(paths);
    for (const notice of notices) warn(notice);
    const profiles = listProfiles(paths).map((name) => ({
      name,
      active: name === config.profile,
      agents: agentsIn(paths, name),
    }));
    if (options.json) return printJson(profiles);
    printTable(
      ['PROFILE', 'ACTIVE', 'AGENTS'],
      profiles.map(({ name, active, agents }) => [name, active ? 'yes' : '', agents.join(', ')]),
    );
  });
}
