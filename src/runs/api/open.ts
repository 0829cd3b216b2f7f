import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { Mount } from '../../config/config.ts';
import { messageOf } from '../../errors.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Owner } from '../../store/owners.ts';
import { listen } from '../../store/sockets.ts';
import type { RunHost } from '../supervisor.ts';
import { actionsOf } from './actions.ts';
import { makeFolder, sweepRunApis } from './folder.ts';
import { Allowance } from './limits.ts';
import { TOKEN_VARIABLE } from './protocol.ts';
import type { Reception } from './reception.ts';
import type { RunServices } from './services.ts';

export type { RunServices };

export interface RunApi {
  /** To add to the launch. */
  env: Record<string, string>;
  mounts: Mount[];
  /** Our stdio MCP server, as the run finds it. */
  tools: {
    command: string[];
    config: string;
    variables: string[];
    /** Calls a tool from the host. The input is not checked, so it must be vp's own. */
    call(name: string, input: unknown): Promise<{ text: string; failed: boolean }>;
  };
  /** To scrub from all that the run prints. */
  secrets: string[];
  /** Ends the token and all that it started, and removes the folder. Never rejects. */
  close(): Promise<void>;
}

const swept = new WeakSet<Owner>();

/** Gives one run a token, and a socket that only its sandbox is shown. */
export async function openRunApi(
  { store, owner }: Pick<RunHost, 'store' | 'owner'>,
  { runId, sandbox, services }: { runId: string; sandbox: Sandbox; services: RunServices },
): Promise<RunApi> {
  if (!swept.has(owner)) {
    swept.add(owner);
    await sweepRunApis(store, owner);
  }
  const token = `vpr_${randomBytes(24).toString('base64url')}`;
  const folder = makeFolder(store, owner, sandbox);
  const inside = sandbox.pathOf(folder);
  const allowance = new Allowance();
  const actions = actionsOf(services, allowance);
  const grant = { store, runId, token, actions, allowance };
  let reception: Promise<Reception> | undefined;

  function admit(socket: Socket): void {
    socket.pause();
    reception ??= import('./reception.ts').then(({ Reception }) => new Reception(grant));
    reception.then((opened) => opened.receive(socket)).catch(() => socket.destroy());
  }

  async function call(name: string, input: unknown): Promise<{ text: string; failed: boolean }> {
    try {
      const action = Object.hasOwn(actions, name) && actions[name as keyof typeof actions];
      if (!action) throw new Error(`There is no tool "${name}".`);
      return { text: await action(input as never), failed: false };
    } catch (error) {
      return { text: messageOf(error), failed: true };
    }
  }

  const listener = await listen(join(folder.source, folder.socket), admit);
  return {
    env: { [TOKEN_VARIABLE]: token, VP_RUN_BIN: inside },
    mounts: [folder, ...sandbox.node().mounts],
    tools: { command: [`${inside}/vp`, 'mcp'], config: `${inside}/mcp.json`, variables: [TOKEN_VARIABLE], call },
    secrets: [token],
    async close() {
      try {
        listener.close();
        rmSync(folder.source, { recursive: true, force: true });
        await (await reception)?.emptied();
      } catch {
        // The next owner removes what is left, and the run's result matters more.
      }
    },
  };
}
