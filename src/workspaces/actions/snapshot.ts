import { UserError } from '../../errors.ts';
import { type GitCall, git } from '../../git/git.ts';
import { authorIn } from '../../git/settings.ts';
import { asInput, type Change, listChanges, PASSED_OVER } from './changes.ts';
import { withRawGit } from './raw-git.ts';
import type { Head } from './switch.ts';
import type { WorkingCopy } from './working-copy.ts';

/** Puts the files as they are into the call's index, and returns its tree. `git add` would enter submodules. */
export async function stage(call: GitCall, changes: Change[]): Promise<string> {
  const paths = (onDisk: boolean): string[] =>
    changes.filter((change) => !change.apart && change.onDisk === onDisk).map(({ path }) => path);
  const [gone, present] = [paths(false), paths(true)];
  const update = (how: string[], names: string[]): Promise<string> =>
    git(['update-index', ...how, '-z', '--stdin'], { ...call, ...asInput(names), failOn: PASSED_OVER });
  if (gone.length > 0) await update(['--force-remove'], gone);
  if (present.length > 0) await update(['--add', '--replace'], present);
  return git(['write-tree'], call);
}

/** The tree of the files, byte for byte. */
export function snapshot(copy: WorkingCopy, head: Head, changes: Change[]): Promise<string> {
  return withRawGit(copy, head.tip, (raw) => stage(raw, changes));
}

/** A commit in the shape of a stash entry, which holds the files, the index, and through its parent the branch. */
export async function stashCommit(
  copy: WorkingCopy,
  head: Head,
  { changes, tree, label }: { changes: Change[]; tree: string; label: string },
): Promise<string> {
  const call = { ...copy.call, config: { ...copy.call.config, ...authorIn(copy.settings) } };
  // An index with conflicts has no tree. Their files are in the other one.
  const staged = changes.some(({ unmerged }) => unmerged) ? `${head.tip}^{tree}` : await git(['write-tree'], call);
  const index = await git(['commit-tree', staged, '-p', head.tip], { ...call, input: `Index of: ${label}\n` });
  return git(['commit-tree', tree, '-p', head.tip, '-p', index], { ...call, input: `${label}\n` });
}

/** Keeps a commit from `git gc` for good, and returns its ref. */
export async function keepUnderRef({ repository }: WorkingCopy, commit: string): Promise<string> {
  const ref = `refs/vp/reset/${new Date().toISOString().slice(0, 10)}-${commit.slice(0, 10)}`;
  await git(['update-ref', ref, commit], { gitDir: repository.gitDir });
  return ref;
}

/** For an action that publishes: all of the work must go, and none in a form that a filter would have changed. */
export async function requireWhole(copy: WorkingCopy, changes: Change[], verb: string): Promise<void> {
  const { call, settings, repository } = copy;
  const refuse = (which: Change[], why: string): void => {
    if (which.length > 0)
      throw new UserError(`Cannot ${verb} these in ${repository.root}:\n${listChanges(which)}\n${why}`);
  };
  refuse(
    changes.filter(({ apart }) => apart),
    'Move them away, or commit them with git yourself.',
  );
  refuse(
    changes.filter(({ unmerged }) => unmerged),
    'Resolve their conflicts, and `git add` them.',
  );
  const filters = [...settings.keys()].flatMap((key) => /^filter\.(.+)\.(clean|process)$/.exec(key)?.[1] ?? []);
  const others = filters.filter((name) => name !== 'lfs');
  if (others.length === 0) return;
  const present = changes.filter(({ onDisk }) => onDisk);
  const input = asInput(present.map(({ path }) => path));
  const answers = (await git(['check-attr', '-z', '--stdin', 'filter'], { ...call, ...input })).split('\0');
  refuse(
    present.filter((_, number) => others.includes(answers[number * 3 + 2] ?? '')),
    'They need a git filter, which may be what encrypts them, and vp runs none. Commit them with git yourself.',
  );
}
