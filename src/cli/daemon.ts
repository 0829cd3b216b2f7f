import { type Command, Option } from 'commander';
import { findPaths } from '../config/paths.ts';
import { EXIT, messageOf, UserError } from '../errors.ts';
import { logFile } from '../runs/daemon/wake.ts';
import { plain } from '../text/plain.ts';
import type { WorkerEvent } from '../worker/events.ts';
import { defineStart, defineStatus, defineStop } from './daemon/controls.ts';
import { examples } from './examples.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function define(command: Command): void {
  command
    .addOption(new Option('--detached', 'log to daemon.log, and tell the parent process once it is up').hideHelp())
    .addOption(new Option('--on-demand', 'leave when there is nothing to do').hideHelp())
    .allowExcessArguments()
    .action((flags: { detached?: boolean; onDemand?: boolean }) => {
      const [word] = command.args;
      if (word === undefined) return serve(flags);
      throw new UserError(`vp daemon has no command "${word}". It has start, stop and status.`, EXIT.usage);
    });
  examples(command, ['vp daemon', 'vp daemon status']);
  defineStart(
    command.command('start').description('Start a daemon in the background, which stays until it is stopped'),
  );
  defineStop(
    command.command('stop').description('Stop the daemon. Its turns are saved, and go on when it starts again'),
  );
  defineStatus(command.command('status').description('Say whether a daemon is running'));
  for (const each of command.commands) each.allowExcessArguments(false);
}

async function serve({ detached = false, onDemand = false }): Promise<void> {
  const paths = findPaths();
  const [{ runDaemon }, { appendToLog }] = await Promise.all([
    import('../host/daemon/daemon.ts'),
    import('../host/daemon/log.ts'),
  ]);
  const interruption = new AbortController();
  // A second signal then ends the process at once.
  function release(): void {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
  function interrupt(): void {
    release();
    interruption.abort();
  }
  function emit(event: WorkerEvent): void {
    if (event.type !== 'notice') return;
    const line = `${new Date().toISOString()} ${plain(event.text)}\n`;
    if (detached) appendToLog(logFile(paths), line);
    else process.stdout.write(line);
  }
  // The command that started us waits for this.
  function answer(problem: string): void {
    if (detached && process.connected) process.send?.(problem, () => process.connected && process.disconnect());
  }
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    await runDaemon({ paths, onDemand, emit, interrupt: interruption.signal, onReady: () => answer('') });
  } catch (error) {
    answer(messageOf(error));
    throw error;
  } finally {
    release();
  }
}
