import { existsSync, lstatSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Config, Mount } from '../../config/config.ts';
import { UserError } from '../../errors.ts';
import type { Repository } from '../../git/checkout.ts';
import { listRefs } from '../../git/refs.ts';
import { readSettings } from '../../git/settings.ts';
import { removeLeftovers } from '../../sandbox/leftovers.ts';
import { isWithin } from '../../sandbox/paths.ts';
import { type Sandbox, WORKSPACE } from '../../sandbox/sandbox.ts';
import { ring, ringAll } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';
import { waitingPatches } from '../actions/rejected.ts';
import { type Confinement, Fence, hasUnsavedRun } from '../fence.ts';
import { viewOf } from '../private-git.ts';
import { checkFence } from '../save-script.ts';
import { bringBack } from './bring-back.ts';
import { readHead, unfinishedOperation } from './head.ts';
import { holdCheckout } from './hold.ts';
import { ownSubmodules } from './submodules.ts';

export interface Lending {
  store: Store;
  config: Config;
  owner: string;
  sandbox: Sandbox;
  repository: Repository;
  onNotice(text: string): void;
}

/** Lends the user's own checkout to one run. Its files change on purpose, and its git directory is behind the fence. */
export async function lendCheckout<Result>(
  lending: Lending,
  use: (mounts: Mount[]) => Promise<Result>,
): Promise<Result> {
  const { store, repository, onNotice } = lending;
  const hold = await holdCheckout(store, repository.root);
  if (!hold) throw new UserError(`Another vp run is working in ${repository.root}. End it, or use a second worktree.`);
  hold.forRun();
  try {
    await recoverCheckout(lending);
    const { mounts, lower } = await fenceCheckout(lending);
    const patches = waitingPatches(store, repository.root);
    if (patches) onNotice(patches.briefing);
    try {
      return await use([...mounts, ...(patches?.mounts ?? [])]);
    } finally {
      for (const line of await lower()) onNotice(line);
    }
  } finally {
    hold.release();
    await ringAll(store);
  }
}

/** `lower` brings the dead run's commits back, and returns what to tell the user. */
export async function fenceCheckout(lending: Lending): Promise<{ mounts: Mount[]; lower(): Promise<string[]> }> {
  // Without mounts, a fence would mean moving the user's `.git` away.
  if (lending.sandbox.kind === 'none') return { mounts: [], lower: async () => [] };
  const { fence, mounts } = await raise(lending, confinementOf(lending));
  return { mounts, lower: () => bringBack(fence) };
}

function confinementOf({ store, owner, sandbox }: Lending): Confinement {
  return { stateDirectory: store.directory, owner, sandbox };
}

/** Brings back the commits of a run whose owner died. */
export async function recoverCheckout(lending: Lending): Promise<void> {
  const { store, repository, onNotice } = lending;
  if (!hasUnsavedRun(store.directory, repository.root)) return;
  const confinement = confinementOf(lending);
  const fence = Fence.standing(confinement, await viewOf(repository, await readSettings(repository)), repository.root);
  if (!fence) return;
  await removeLeftovers(fence.record.sandbox, async (owner) => !(await ring(store, owner)), lending);
  const lines = await bringBack(fence);
  if (lines.length > 0) onNotice(['The last run here was cut short.', ...lines].join('\n'));
}

async function raise(
  { repository, onNotice }: Lending,
  confinement: Confinement,
): Promise<{ fence: Fence; mounts: Mount[] }> {
  const { root, gitDir, commonDir } = repository;
  const dotGit = join(root, '.git');
  if (!existsSync(dotGit) || lstatSync(dotGit).isSymbolicLink()) {
    throw new UserError(
      `${dotGit} is a link or is missing, so it cannot be fenced. Make it a file that holds: gitdir: ${gitDir}`,
    );
  }
  const [view, branches, head, { submodules, foreign }] = await Promise.all([
    readSettings(repository).then((settings) => viewOf(repository, settings)),
    listRefs(repository, ['refs/heads', 'refs/remotes']),
    readHead(repository),
    ownSubmodules(repository, confinement.stateDirectory),
  ]);
  for (const [name, object] of branches) view.refs.set(name, object);
  const contents = { index: join(gitDir, 'index'), provided: [], submodules };
  const fence = await Fence.raise(confinement, view, root, { ...head, ...contents, purpose: 'agent', lent: true });
  await checkFence(fence).catch(async (error: unknown) => {
    await fence.lower();
    throw error;
  });

  // A commit made behind the fence would know nothing of the operation, and a merge would lose its second parent.
  const unfinished = unfinishedOperation(repository);
  if (unfinished) onNotice(`A ${unfinished} is in progress here, so the agent can edit files but not stage or commit.`);
  const placeOf = (path: string): string => join(WORKSPACE, relative(root, path));
  const mounts = [
    ...fence.enter().map((mount) => (unfinished ? { ...mount, writable: false } : mount)),
    ...foreign.map((source) => ({ source, target: placeOf(source), writable: false })),
  ];
  // `--separate-git-dir` may have put the repository among the files.
  if (commonDir !== dotGit && isWithin(commonDir, root)) mounts.push({ ...fence.seed, target: placeOf(commonDir) });
  return { fence, mounts };
}
