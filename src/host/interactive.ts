import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent, Invocation } from '../agents/agent.ts';
import type { Config, Mount } from '../config/config.ts';
import type { Paths } from '../config/paths.ts';
import type { Repository } from '../git/checkout.ts';
import { chooseSandbox } from '../sandbox/choose.ts';
import { type Exit, type Sandbox, WORKSPACE } from '../sandbox/sandbox.ts';
import { becomeOwner } from '../store/owners.ts';
import { Store } from '../store/store.ts';

export interface Attended {
  agent: Agent;
  config: Config;
  paths: Paths;
  onNotice(text: string): void;
}

export interface Visit {
  /** A real path. The agent changes its files on purpose. */
  workspace: string;
  repository: Repository | undefined;
  overlay: boolean;
  args: string[];
}

/** The agent's own interface on this terminal, working in one of the user's directories. */
export function runInteractively(attended: Attended, visit: Visit): Promise<Exit> {
  const { workspace, repository, args } = visit;
  const sessionDirectory = sessionDirectoryFor(attended, workspace);
  return onTerminal(attended, visit, async (sandbox) => {
    const invocation = await attended.agent.interactive({ sessionDirectory, workspace, args }, sandbox);
    return { ...invocation, mounts: [...invocation.mounts, ...readOnlyGit(workspace, repository)] };
  });
}

/** The agent's own login dialogue on this terminal, in an empty directory. */
export function logInInteractively(attended: Attended, logIn: NonNullable<Agent['logIn']>): Promise<Exit> {
  const sessionDirectory = sessionDirectoryFor(attended, '');
  const workspace = join(sessionDirectory, 'empty');
  mkdirSync(workspace, { recursive: true, mode: 0o700 });
  const visit = { workspace, repository: undefined, overlay: false };
  return onTerminal(attended, visit, (sandbox) => logIn({ sessionDirectory, workspace }, sandbox));
}

async function onTerminal(
  { agent, config, paths, onNotice }: Attended,
  { workspace, repository, overlay }: Omit<Visit, 'args'>,
  invoke: (sandbox: Sandbox) => Promise<Invocation>,
): Promise<Exit> {
  const store = new Store(paths.state);
  const repositoryRoot = repository?.root;
  const sandbox = await chooseSandbox({ config, paths, store, repositoryRoot, agent, overlay, onNotice });
  const { command, env, mounts, hostPorts, cleanUp } = await invoke(sandbox);
  const owner = await becomeOwner(store);
  try {
    const id = randomUUID();
    const launch = { id, owner: owner.id, command, workspace, mounts, hostPorts };
    return await sandbox.interact({ ...launch, env: { ...env, VP_RUN_ID: id } });
  } finally {
    owner.close();
    await cleanUp();
  }
}

/** The same each time, so that the agent can continue a directory's conversations and sees no other's. */
function sessionDirectoryFor({ agent, config, paths }: Attended, workspace: string): string {
  const key = JSON.stringify([agent.name, config.profile, workspace]);
  return join(paths.state, 'interactive', createHash('sha256').update(key).digest('hex').slice(0, 16));
}

function readOnlyGit(workspace: string, repository: Repository | undefined): Mount[] {
  const source = join(workspace, '.git');
  if (!existsSync(source)) return [];
  const entry = { source, target: `${WORKSPACE}/.git`, writable: false };
  if (!repository || statSync(source).isDirectory()) return [entry];
  // A linked worktree's `.git` is a file that names the repository by its path on the host.
  return [entry, { source: repository.commonDir, target: repository.commonDir, writable: false }];
}
