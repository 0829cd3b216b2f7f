import type { Command } from 'commander';
import { requireAbility } from '../../agents/abilities.ts';
import { EXIT, type ExitCode, UserError } from '../../errors.ts';
import { withShift } from '../../host/shift.ts';
import { dryRun } from '../../worker/dry-run.ts';
import { onDuty } from '../../worker/fallback.ts';
import { work } from '../../worker/worker.ts';
import { requireAllowed } from '../allow.ts';
import { printJson } from '../output.ts';
import { addWorkOptions, toOptions, type WorkFlags } from './work/flags.ts';
import { printPlan } from './work/plan.ts';
import { createReporter, type Reporter } from './work/reporter.ts';

export function define(command: Command): void {
  addWorkOptions(command).action(async (project: string | undefined, flags: WorkFlags) => {
    const options = toOptions(flags, command);
    const reporter = await createReporter(flags);
    const interrupt = onSignals(reporter);
    const request = { project, flags, options, interrupt, requireAllowed, emit: reporter.show };
    let stuck = false;
    try {
      process.exitCode = await withShift(request, async (shift, connecting): Promise<ExitCode> => {
        if ((options.permissions ?? shift.config.permissions) === 'ask')
          for (const { agent } of [shift, shift.fallback ?? shift]) requireAbility(agent.name, 'permit');
        if (flags.dryRun) {
          (flags.json ? printJson : printPlan)(await dryRun(onDuty(shift)));
          return EXIT.ok;
        }
        const closing = await work(shift, interrupt, connecting);
        stuck = closing?.outcome?.kind === 'unstoppable';
        if (closing?.outcome && closing.failed) throw new UserError(closing.reason);
        if (closing) return closing.failed ? EXIT.error : EXIT.ok;
        if (!flags.once)
          throw new UserError(`A worker named ${shift.name} is running here already. Give this one another --name.`);
        shift.emit({ type: 'already-running', name: shift.name });
        return EXIT.ok;
      });
    } catch (error) {
      if (error !== interrupt.reason) throw error;
    } finally {
      reporter.close();
      // Node would wait for ever on a child that cannot be killed. The error is printed first.
      if (stuck) setImmediate(() => process.exit());
    }
    if (interrupt.aborted) process.exitCode = EXIT.interrupted;
  });
}

/** The first signal stops the worker in good order. A second Ctrl+C leaves at once, and the next start recovers. */
function onSignals({ show }: Reporter): AbortSignal {
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      if (interruption.signal.aborted && signal === 'SIGINT') process.exit(EXIT.interrupted);
      if (interruption.signal.aborted) return;
      show({
        type: 'notice',
        text: `Stopping${signal === 'SIGINT' ? '. Press Ctrl+C again to leave at once.' : ` on ${signal}`}`,
      });
      interruption.abort(`Stopped by ${signal === 'SIGINT' ? 'Ctrl+C' : signal}`);
    });
  }
  // A suspended worker would let its lease run out while the agent works on.
  process.on('SIGTSTP', () =>
    show({ type: 'notice', text: 'A worker cannot be suspended. Use Ctrl+C, or vp board pause.' }),
  );
  return interruption.signal;
}
