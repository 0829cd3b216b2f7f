import type { Command } from 'commander';
import { EXIT, UserError } from '../../errors.ts';
import { findRun, finishedRunIds, removeRuns } from '../../runs/records.ts';
import type { Store } from '../../store/store.ts';
import { count } from '../../text/plain.ts';
import { print } from '../output.ts';
import { RUN_HELP, withRuns } from './with-runs.ts';

export function define(command: Command): void {
  command
    .argument('[ids...]', RUN_HELP)
    .option('--all', 'remove every run that has ended')
    .action((references: string[], flags: { all?: boolean }) => {
      if (references.length > 0 === Boolean(flags.all))
        throw new UserError('Name the runs to remove, or use --all.', EXIT.usage);
      return withRuns((store) => {
        const ids = flags.all ? finishedRunIds(store) : references.map((reference) => endedRunId(store, reference));
        removeRuns(store, ids);
        print(`Removed ${count(ids.length, 'run')}.`);
      });
    });
}

function endedRunId(store: Store, reference: string): string {
  const { id, status, finishedAt } = findRun(store, reference);
  if (finishedAt === null) throw new UserError(`Run ${id} is still ${status}. End it first: vp task cancel ${id}`);
  if (store.get('SELECT 1 FROM runs WHERE id = ? AND owed', id))
    throw new UserError(`The daemon has yet to follow up run ${id}. Let it: vp daemon start`);
  return id;
}
