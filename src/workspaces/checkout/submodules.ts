import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { findRepository, type Repository } from '../../git/checkout.ts';
import { git } from '../../git/git.ts';
import { readSettings } from '../../git/settings.ts';
import { emptyWorkTree } from '../empty-work-tree.ts';
import { inside } from '../inside.ts';
import { type Submodule, viewOf } from '../private-git.ts';
import { readHead } from './head.ts';

const LONGEST_POINTER = 4096;

/**
 * The checkout's initialised submodules, at every depth. `foreign` has the `.git` entries of those whose
 * repositories lie outside the checkout's own. An earlier run may have written them, so we read nothing there.
 */
export async function ownSubmodules(
  top: Repository,
  stateDirectory: string,
): Promise<{ submodules: Submodule[]; foreign: string[] }> {
  const submodules: Submodule[] = [];
  const foreign: string[] = [];
  await visit(top, '');
  return { submodules, foreign };

  async function visit({ gitDir }: Repository, prefix: string): Promise<void> {
    const index = await git(['ls-files', '--stage', '--sparse', '-z'], {
      gitDir,
      workTree: emptyWorkTree(stateDirectory),
    });
    for (const [, name] of `\0${index}`.matchAll(/\0(?:160000) \w+ [02]\t([^\0\n]+)(?=\0)/g)) {
      const path = prefix + name;
      const dotGit = inside(top.root, `${path}/.git`);
      const stats = dotGit && lstatSync(dotGit, { throwIfNoEntry: false });
      if (!dotGit || !stats || !(stats.isFile() || stats.isDirectory())) continue;
      const isOurs = stats.isFile() && stats.size < LONGEST_POINTER && pointsInto(dotGit, top.commonDir);
      const clone = isOurs ? await findRepository(join(top.root, path)) : undefined;
      if (clone?.root !== join(top.root, path)) {
        foreign.push(dotGit);
        continue;
      }
      const [view, { tip }] = await Promise.all([viewOf(clone, await readSettings(clone)), readHead(clone)]);
      submodules.push({ path, commit: tip, index: join(clone.gitDir, 'index'), view });
      await visit(clone, `${path}/`);
    }
  }
}

/** Asked before git is, which would read the config and index of whatever folder the pointer names. */
function pointsInto(dotGit: string, commonDir: string): boolean {
  const target = /^gitdir: ([^\0\r\n]+)[\r\n]*$/.exec(readFileSync(dotGit, 'utf8'))?.[1];
  if (!target) return false;
  // Not `resolve`, which would take `link/..` for the folder that the link is in.
  const path = isAbsolute(target) ? target : `${dirname(dotGit)}/${target}`;
  return existsSync(path) && realpathSync.native(path).startsWith(`${commonDir}/`);
}
