import type { Command } from 'commander';
import { wakeDaemon } from '../../runs/daemon/wake.ts';
import { runNow } from '../../triggers/control.ts';
import { examples } from '../examples.ts';
import { print, printJson } from '../output.ts';
import { takeReference } from '../trigger/reference.ts';
import { takeOver } from '../trigger/save.ts';
import { withDesk } from '../trigger/with-triggers.ts';

export function define(command: Command): void {
  takeReference(command, 'schedule').action((reference: string, flags: { json?: boolean }) =>
    withDesk(undefined, async (desk) => {
      const { paths, store } = desk;
      const firing = store.transaction(() => runNow(store, takeOver(desk, 'schedule', reference)));
      if (flags.json) printJson(firing);
      else if (firing.runId) print(`Queued run ${firing.runId}. To follow it: vp task logs -f ${firing.runId}`);
      else
        print(`Its card is on the way, unless the last one is still open. See: vp schedule show ${firing.triggerId}`);
      await wakeDaemon(paths, store);
    }),
  );
  examples(command, ['vp schedule run backup']);
}
