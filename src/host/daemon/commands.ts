import { existsSync } from 'node:fs';
import type { Mount } from '../../config/config.ts';
import { UserError } from '../../errors.ts';
import { inputOf } from '../../runs/queue/enqueue.ts';
import type { Run } from '../../runs/records.ts';
import { type RunResult, supervise } from '../../runs/supervisor.ts';
import { hostCommands } from '../../sandbox/host-command.ts';
import type { Launch, Sandbox } from '../../sandbox/sandbox.ts';
import { type Scrub, scrubber } from '../../text/redact.ts';
import type { CommandSpec } from '../../triggers/fire.ts';
import type { Stage } from '../../triggers/waiter.ts';
import type { DaemonContext } from './context.ts';

/** All that a command's launch needs besides the command. */
export interface Setting {
  sandbox: Sandbox;
  place: Pick<Launch, 'workspace' | 'mounts' | 'home' | 'env'>;
  scrub: Scrub;
}

/** Runs a queued command to its end. */
export function executeCommand(context: DaemonContext, { id }: Run, signal: AbortSignal): Promise<RunResult> {
  const spec = inputOf(context.store, id).spec as CommandSpec;
  return withStage(context, 'command', spec, signal, (stage) => stage.run({ id, kind: 'command', signal }));
}

/** A person's command runs on the host, and an agent's never does. */
export async function withStage<Result>(
  context: DaemonContext,
  kind: 'command' | 'waiter',
  spec: CommandSpec,
  signal: AbortSignal,
  use: (stage: Stage) => Promise<Result>,
): Promise<Result> {
  const { command, maker } = spec;
  const perform = (setting: Setting): Promise<Result> => use(stageOf(context, spec, setting));
  if (maker) {
    const { withCheckout } = await import('./command-checkout.ts');
    return withCheckout(context, { ...spec, maker }, signal, perform);
  }
  if (!command.host) throw new UserError('The command has no directory to run in.');
  const { config } = context;
  const { cwd, path } = command.host;
  return perform({
    // Only a waiter's stdout has a meaning of its own.
    sandbox: hostCommands(config, kind === 'command'),
    place: { workspace: cwd, mounts: [], env: path ? { PATH: path } : {} },
    scrub: scrubber([config.board.token ?? '', config.notify.webhook ?? '']),
  });
}

function stageOf({ store, owner, config }: DaemonContext, spec: CommandSpec, setting: Setting): Stage {
  const { sandbox, place, scrub } = setting;
  // A quiet command is no news, and a waiter is quiet by trade.
  const host = { store, owner, config: { ...config, idleSeconds: 0 } };
  return {
    scrub,
    async run({ env, folder, ...request }) {
      if (!existsSync(place.workspace)) throw new UserError(`Its directory ${place.workspace} is gone.`);
      const shown: Mount | undefined = folder ? { source: folder, target: '/vp-watch', writable: true } : undefined;
      const launch = {
        ...place,
        command: spec.command.argv,
        env: { ...place.env, ...env, ...(shown && { VP_WATCH_DIR: sandbox.pathOf(shown) }) },
        mounts: shown ? [...place.mounts, shown] : place.mounts,
      };
      const about = { title: spec.command.text, taskKey: null, origin: { scope: spec.scope } };
      return supervise(host, { ...request, ...about, sandbox, launch, scrub, onEvent() {} });
    },
  };
}
