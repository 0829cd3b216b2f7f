import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Agent, Invocation } from '../agents/agent.ts';
import type { Config, Mount } from '../config/config.ts';
import type { Paths } from '../config/paths.ts';
import { acquireProfileLock } from '../runs/profile-lock.ts';
import { chooseSandbox } from '../sandbox/choose.ts';
import type { Exit, Sandbox } from '../sandbox/sandbox.ts';
import type { Lock } from '../store/lock.ts';
import { becomeOwner, type Owner } from '../store/owners.ts';
import { Store } from '../store/store.ts';
import { lendCheckout } from '../workspaces/checkout/lend.ts';
import type { Place } from './interactive-place.ts';

export interface Attended {
  agent: Agent;
  config: Config;
  paths: Paths;
  onNotice(text: string): void;
}

export interface Visit extends Place {
  overlay: boolean;
  parallel?: boolean;
  args: string[];
}

/** The agent's own interface on this terminal, working in one of the user's directories. */
export async function runInteractively(attended: Attended, visit: Visit): Promise<Exit> {
  const { agent, config, paths, onNotice } = attended;
  const { workspace, directory, repository, args } = visit;
  const store = new Store(paths.state);
  const sandbox = await sandboxFor(attended, store, visit);
  const lock = visit.parallel ? undefined : await takeProfile(attended, directory);
  const owner = await becomeOwner(store);

  async function run(fence: Mount[]): Promise<Exit> {
    const sessionDirectory = sessionDirectoryFor(attended, directory);
    const own = await agent.interactive({ sessionDirectory, workspace, args }, sandbox);
    const enter = ['sh', '-c', 'cd "./$0" && exec "$@"', relative(workspace, directory)];
    const command = directory === workspace ? own.command : [...enter, ...own.command];
    return onTerminal(sandbox, owner, workspace, { ...own, command, mounts: [...own.mounts, ...fence] });
  }

  try {
    if (repository?.root !== workspace) {
      if (repository) onNotice(`The agent has no git here, since ${repository.root} is not an allowed directory.`);
      return await run([]);
    }
    return await lendCheckout({ store, config, owner: owner.id, sandbox, repository, onNotice }, run);
  } finally {
    owner.close();
    lock?.release();
  }
}

/** The agent's own login dialogue on this terminal, in an empty directory. */
export async function logInInteractively(attended: Attended, logIn: NonNullable<Agent['logIn']>): Promise<Exit> {
  const sessionDirectory = sessionDirectoryFor(attended, '');
  const workspace = join(sessionDirectory, 'empty');
  mkdirSync(workspace, { recursive: true, mode: 0o700 });
  const store = new Store(attended.paths.state);
  const sandbox = await sandboxFor(attended, store, { repository: undefined, overlay: false });
  const invocation = await logIn({ sessionDirectory, workspace }, sandbox);
  const owner = await becomeOwner(store);
  return onTerminal(sandbox, owner, workspace, invocation).finally(owner.close);
}

function sandboxFor(attended: Attended, store: Store, visit: Pick<Visit, 'repository' | 'overlay'>): Promise<Sandbox> {
  return chooseSandbox({ ...attended, store, repositoryRoot: visit.repository?.root, overlay: visit.overlay });
}

function takeProfile({ paths, config: { profile }, onNotice }: Attended, directory: string): Promise<Lock> {
  return acquireProfileLock(paths, profile, {
    holder: `vp run in ${directory}`,
    onWait: (holder) =>
      onNotice(`Waiting for ${holder} to finish with the profile ${profile}. --parallel starts at once.`),
  });
}

function onTerminal(sandbox: Sandbox, owner: Owner, workspace: string, invocation: Invocation): Promise<Exit> {
  const { env, cleanUp, ...launch } = invocation;
  const id = randomUUID();
  return sandbox
    .interact({ ...launch, id, owner: owner.id, workspace, env: { ...env, VP_RUN_ID: id } })
    .finally(cleanUp);
}

/** The same each time, so that the agent can continue a directory's conversations and sees no other's. */
function sessionDirectoryFor({ agent, config, paths }: Attended, workspace: string): string {
  const key = JSON.stringify([agent.name, config.profile, workspace]);
  return join(paths.state, 'interactive', createHash('sha256').update(key).digest('hex').slice(0, 16));
}
