import type { Command } from 'commander';
import { serviceStates } from '../../host/service/installed.ts';
import { examples } from '../examples.ts';
import { jsonOption, print, printJson, printTable } from '../output.ts';

export function define(command: Command): void {
  command.addOption(jsonOption()).action(async ({ json }: { json?: boolean }) => {
    const services = await serviceStates();
    if (json) return printJson(services.map(({ manager, ...rest }) => ({ ...rest, manager: manager.name })));
    if (services.length === 0) return print('No service is installed. Add one with: vp service install');
    printTable(
      ['NAME', 'STATE', 'FILE'],
      services.map(({ name, running, file }) => [name, running ? 'running' : 'stopped', file]),
    );
  });
  examples(command, ['vp service list']);
}
