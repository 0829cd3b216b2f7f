import type { Command } from 'commander';
import { UserError } from '../../errors.ts';
import type { Caller } from '../../runs/caller.ts';
import { awaitEnd } from '../../runs/follow.ts';
import { cancelRun } from '../../runs/queue/cancel.ts';
import { findRun, type Run, readRun } from '../../runs/records.ts';
import type { Store } from '../../store/store.ts';
import { count } from '../../text/plain.ts';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { print } from '../output.ts';
import { RUN_HELP, withRuns } from './with-runs.ts';

export function define(command: Command): void {
  command.argument('<id>', RUN_HELP).action((reference: string) =>
    withRuns(async (store, { caller }) => {
      const run = findRun(store, reference, caller?.scope);
      if (caller && !isDelegatedBy(store, run, caller))
        throw new UserError(`You did not start run ${run.id}, so you cannot cancel it. Ask a person.`);
      const delegated = await cancelRun(store, run.id);
      if (run.finishedAt !== null) print(`Run ${run.id} has ended already: ${run.status}.`);
      else print(`Run ${run.id}: ${(await awaitEnd(store, run)).status}.`);
      if (delegated > 0) print(`Cancelled ${count(delegated, 'run')} that it had delegated.`);
    }),
  );
  examples(command, ['vp task cancel 3fa9']);
  allowAgents(command, []);
}

function isDelegatedBy(store: Store, run: Run, caller: Caller): boolean {
  const parent = run.parentRunId === null ? undefined : readRun(store, run.parentRunId);
  if (!parent) return false;
  const isOurs = parent.id === caller.runId || (parent.sessionId !== null && parent.sessionId === caller.sessionId);
  return isOurs || isDelegatedBy(store, parent, caller);
}
