import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../sandbox/entry.ts';
import type { Sandbox, SocketMount } from '../../sandbox/sandbox.ts';
import { type Owner, ring } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';
import { TOKEN_VARIABLE } from './protocol.ts';

const PLACE = '/run/vp';

let client: Buffer | undefined;

/** Makes the folder that holds one run's `vp` and MCP config, and will hold its socket. None of them holds the token. */
export function makeFolder(store: Store, owner: Owner, sandbox: Sandbox): SocketMount {
  const source = join(parentOf(store), `${owner.id}-${randomBytes(3).toString('hex')}`);
  const mount = { source, target: PLACE, writable: false, socket: 'api.sock' };
  const inside = sandbox.pathOf(mount);
  // Without `alwaysLoad`, Claude Code shows its model only the tools' names.
  const server = {
    command: `${inside}/vp`,
    args: ['mcp'],
    alwaysLoad: true,
    env: { [TOKEN_VARIABLE]: `\${${TOKEN_VARIABLE}}` },
  };
  client ??= readFileSync(join(import.meta.dirname, 'client.cjs'));
  mkdirSync(source, { recursive: true, mode: 0o700 });
  writeFileSync(join(source, 'client.cjs'), client);
  writeFileSync(
    join(source, 'vp'),
    starter(sandbox.node().commands, [`${inside}/client.cjs`, sandbox.socketOf(mount)]),
    { mode: 0o700 },
  );
  writeFileSync(join(source, 'mcp.json'), JSON.stringify({ mcpServers: { vp: server } }));
  return mount;
}

/** Removes the folders that dead owners left. */
export async function sweepRunApis(store: Store, living?: Owner): Promise<void> {
  const parent = parentOf(store);
  for (const name of existsSync(parent) ? readdirSync(parent) : []) {
    const [owner = ''] = name.split('-');
    if (owner !== living?.id && !(await ring(store, owner)))
      rmSync(join(parent, name), { recursive: true, force: true });
  }
}

function parentOf(store: Store): string {
  return join(store.directory, 'api');
}

function starter(nodes: string[][], args: string[]): string {
  const attempts = nodes.map((node) => {
    const words = [...node, ...args].map(shellWord);
    return `command -v ${words[0]} >/dev/null && exec ${words.join(' ')} "$@"`;
  });
  const lack = 'error: vp needs node in this sandbox. Add it to the image with an overlay.';
  // The project's own options may load code that is meant for its own Node.
  return ['#!/bin/sh', 'unset NODE_OPTIONS', ...attempts, `echo '${lack}' >&2`, 'exit 127', ''].join('\n');
}
