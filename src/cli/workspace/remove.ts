import type { Command } from 'commander';
import { unregisterWorkspace } from '../../host/workspace-registry.ts';
import { withStore } from '../board/with-store.ts';
import { examples } from '../examples.ts';
import { print } from '../output.ts';
import { nonBlank } from '../values.ts';

export function define(command: Command): void {
  command.argument('<workspace>', 'its name or path', nonBlank).action((given: string) =>
    withStore(async (store) => {
      const { name, path } = await unregisterWorkspace(store, given);
      print(`Removed ${name}. ${path} is as it was.`);
    }),
  );
  examples(command, ['vp workspace remove app-2']);
}
