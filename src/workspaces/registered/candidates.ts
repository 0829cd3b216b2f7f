import { git } from '../../git/git.ts';
import { listRefs, readRef } from '../../git/refs.ts';
import type { Store } from '../../store/store.ts';
import { readHead } from '../checkout/head.ts';
import { inspectWorkspace } from './inspect.ts';
import { placeOf, type Workspace } from './records.ts';

// With no remote, the whole history would be walked.
const MOST_COMMITS = 2000;

interface Standing {
  workspace: Workspace;
  commonDir: string;
  hasBranch: boolean;
  isOnIt: boolean;
  /** Some of the branch's work is there alone. */
  pins: boolean;
}

/** Where a run on this branch may go, best first. Work that is not pushed pins a branch to the checkout that has it. */
export async function candidatesFor(
  store: Store,
  workspaces: Workspace[],
  branch: string,
): Promise<{ candidates: Workspace[]; pinned: boolean }> {
  // One that cannot be read comes last, and says why when its turn comes.
  const unknown = { commonDir: '', hasBranch: false, isOnIt: false, pins: false };
  const all = await Promise.all(
    workspaces.map((workspace) => standingOf(store, workspace, branch).catch(() => ({ workspace, ...unknown }))),
  );
  // Worktrees of one repository share the branch, and git lets only one of them have it.
  const able = all.filter(
    ({ isOnIt, commonDir }) => isOnIt || !all.some((other) => other.isOnIt && other.commonDir === commonDir),
  );
  const pinning = able.filter(({ pins }) => pins);
  const rank = ({ hasBranch, isOnIt }: Standing): number => Number(hasBranch) + Number(isOnIt);
  const candidates = (pinning.length > 0 ? pinning : able).sort((a, b) => rank(b) - rank(a));
  return { candidates: candidates.map(({ workspace }) => workspace), pinned: pinning.length > 0 };
}

/** The branches whose newest commit no remote has. */
export async function unpushedBranches(store: Store, workspace: Workspace): Promise<string[]> {
  const { repository } = await placeOf(store, workspace);
  const query = ['rev-list', `--max-count=${MOST_COMMITS}`, '--branches', '--not', '--remotes', '--'];
  const [tips, listing] = await Promise.all([
    listRefs(repository, ['refs/heads']),
    git(query, { gitDir: repository.gitDir }),
  ]);
  const unpushed = new Set(listing.split('\n'));
  return [...tips].flatMap(([ref, tip]) => (unpushed.has(tip) ? ref.replace('refs/heads/', '') : []));
}

async function standingOf(store: Store, workspace: Workspace, branch: string): Promise<Standing> {
  const { repository } = await placeOf(store, workspace);
  const { gitDir, commonDir } = repository;
  const ref = `refs/heads/${branch}`;
  const [tip, head] = await Promise.all([readRef(repository, ref), readHead(repository)]);
  const isOnIt = head.ref === ref;
  const unpushed = tip && (await git(['rev-list', '-1', tip, '--not', '--remotes', '--'], { gitDir }));
  const pins = Boolean(unpushed) || (isOnIt && (await inspectWorkspace(store, workspace)).state !== 'clean');
  return { workspace, commonDir, hasBranch: tip !== undefined, isOnIt, pins };
}
