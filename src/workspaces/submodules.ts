import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkOutFiles } from '../git/check-out.ts';
import { findRepository, type Repository } from '../git/checkout.ts';
import { git } from '../git/git.ts';
import { readSettings } from '../git/settings.ts';
import { survey } from '../git/survey.ts';
import { digest } from '../text/digest.ts';
import { inside } from './inside.ts';
import { type Submodule, viewOf } from './private-git.ts';
import { type Registration, WorktreeRefusal } from './registry.ts';
import { removeTree } from './remove-tree.ts';

/**
 * Fills the submodule folders of a worktree, at every depth, from the clones in the
 * user's checkout. The URLs in `.gitmodules` are never used, since an agent may have written them.
 */
export async function fillSubmodules(
  top: Repository,
  worktree: Registration,
  tip: string,
  mayReplace: boolean,
): Promise<{ filled: Submodule[]; absent: string[] }> {
  const filled: Submodule[] = [];
  const absent: string[] = [];
  await visit(top, tip, '');
  return { filled, absent };

  async function visit(parent: Repository, parentCommit: string, prefix: string): Promise<void> {
    for (const { path: name, commit } of (await survey(parent, parentCommit)).submodules) {
      const path = prefix + name;
      const folder = inside(worktree.path, path);
      const clone = await findRepository(join(top.root, path));
      const isOurs = clone?.root === join(top.root, path) && clone.commonDir.startsWith(`${top.commonDir}/`);
      if (!clone || !isOurs || !folder || !lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
        absent.push(path);
        continue;
      }
      const settings = await readSettings(clone);
      const index = join(worktree.gitDir, 'vp-modules', digest(path));
      const mark = `${index}.commit`;
      const isEmpty = readdirSync(folder).length === 0;
      if (isEmpty || !existsSync(mark) || readFileSync(mark, 'utf8') !== commit) {
        if (!isEmpty && !mayReplace) continue;
        await requireCommit(clone, commit, path);
        mkdirSync(dirname(index), { recursive: true });
        await removeTree(folder, index, mark);
        await checkOutFiles(clone, commit, { files: folder, index }, { settings });
        writeFileSync(mark, commit);
      }
      const view = await viewOf(clone, settings);
      // What the save script takes for published, so that any other commit shows as the run's own.
      view.refs.set('refs/remotes/vp/provided', commit);
      filled.push({ path, commit, index, view });
      await visit(clone, commit, `${path}/`);
    }
  }
}

async function requireCommit({ gitDir, root }: Repository, commit: string, path: string): Promise<void> {
  const succeeds = (args: string[]): Promise<boolean> =>
    git(args, { gitDir, network: true }).then(
      () => true,
      () => false,
    );
  const has = (): Promise<boolean> => succeeds(['cat-file', '-e', `${commit}^{commit}`]);
  if ((await has()) || ((await succeeds(['fetch', '--quiet', '--no-recurse-submodules'])) && (await has()))) return;
  throw new WorktreeRefusal(
    `The submodule ${path} should be at ${commit}, which ${root} does not have. Fetch it there.`,
  );
}
