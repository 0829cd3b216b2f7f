import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption } from '../output.ts';
import { change } from './change.ts';
import { withAgents } from './with-agents.ts';

export function define(command: Command): void {
  allowAgents(command, ['--json']);
  examples(command, ['vp agent remove critic']);
  command
    .argument('<name>', 'the agent')
    .addOption(jsonOption())
    .action((name: string, { json }: { json?: boolean }) =>
      withAgents((editor) => change(editor, name, { status: 'archived' }, json)),
    );
}
