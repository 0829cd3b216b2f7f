import type { Command } from 'commander';
import { backendNames } from '../../agents/names.ts';
import { listPresets } from '../../agents/presets/records.ts';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption, print, printJson, printTable } from '../output.ts';
import { withAgents } from './with-agents.ts';

export function define(command: Command): void {
  allowAgents(command, ['--all', '--json']);
  examples(command, ['vp agent list --all --json']);
  command
    .option('--all', 'include the removed ones')
    .addOption(jsonOption())
    .action((flags: { all?: boolean; json?: boolean }) =>
      withAgents(({ store, config, within }) => {
        const presets = listPresets(store, within).filter(({ status }) => flags.all || status !== 'archived');
        if (flags.json) return printJson(presets);
        const rows = presets.map(({ name, backend, model, reasoningEffort, status, description }) =>
          [name, backend, model, reasoningEffort, status, description].map((cell) => cell ?? ''),
        );
        if (rows.length > 0) printTable(['NAME', 'BACKEND', 'MODEL', 'EFFORT', 'STATUS', 'DESCRIPTION'], rows);
        else print('There are no named agents. To make one, run: vp agent create NAME --backend claude');
        print(`\nA backend is an agent too: ${backendNames(config).join(', ')}.`);
      }),
    );
}
