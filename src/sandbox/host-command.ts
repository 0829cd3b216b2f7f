import type { Config } from '../config/config.ts';
import { Latch } from '../store/latch.ts';
import { send, startPiped } from './child.ts';
import script from './host-command.sh';
import { hostEnvironment } from './host-environment.ts';
import { confine, unconfined } from './none.ts';
import type { Confined, Launch, Sandbox } from './sandbox.ts';

const SWEEP_MS = 2000;

const environments = new WeakMap<Config, Record<string, string>>();

/**
 * Runs a person's scheduled command or waiter. It takes no input, so it needs half the processes of another run, and a
 * thousand may be due at once. With `merged`, stderr may arrive on stdout.
 */
export function hostCommands(config: Config, merged: boolean): Sandbox {
  const env = environments.get(config) ?? hostEnvironment(config);
  environments.set(config, env);
  return { ...unconfined(config), start: (launch) => start(launch, env, merged) };
}

async function start(launch: Launch, env: Record<string, string>, merged: boolean): Promise<Confined> {
  const child = await startPiped({
    command: ['/bin/sh', '-c', script, 'sh', ...launch.command],
    cwd: launch.workspace,
    env: { ...env, PWD: launch.workspace, ...launch.env, VP_RUN_ID: launch.id },
    detached: true,
    channels: 1,
    noInput: true,
    merged,
  });
  const watcher = child.channel(3);
  const swept = new Latch();
  watcher.once('close', swept.set).resume();
  let stopped = false;
  let leading = true;
  // As under cron, a command that ends by itself may leave a server behind. One that we stop leaves nothing.
  const exited = child.exited.then(async (exit) => {
    leading = false;
    if (!stopped) return exit;
    watcher.end();
    await swept.wait(SWEEP_MS);
    return exit;
  });
  const run = confine({ ...child, exited });
  return {
    ...run,
    terminate() {
      stopped = true;
      run.terminate();
      watcher.write('\n');
    },
    kill() {
      stopped = true;
      // The leader alone, since the watcher has yet to kill the strays.
      if (leading) send(child.pid, 'SIGKILL');
    },
  };
}
