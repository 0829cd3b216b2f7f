import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { CARD_MARK, type Repository } from './checkout.ts';
import { git } from './git.ts';
import type { GitSettings } from './settings.ts';

/** A checkout that is using a branch. */
export interface Holder {
  path: string;
  gitDir: string;
  /** It is a card's worktree, whose files an agent wrote. */
  isCards: boolean;
  /** What it is in the middle of, such as `a rebase`. */
  busyWith?: string;
}

const OPERATIONS = Object.entries({
  'rebase-merge': 'a rebase',
  'rebase-apply': 'a rebase',
  BISECT_START: 'a bisect',
  MERGE_HEAD: 'a merge',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
});
// A rebase or a bisect detaches HEAD, and names the branches that it will come back to in one of these.
const WAYS_BACK = ['rebase-merge/head-name', 'rebase-merge/update-refs', 'rebase-apply/head-name', 'BISECT_START'];

export async function holdersOf(repository: Repository, ref: string, settings: GitSettings): Promise<Holder[]> {
  const { commonDir } = repository;
  const folder = join(commonDir, 'worktrees');
  const linked = (existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name));
  const gitDirs = settings.get('core.bare') === 'true' ? linked : [commonDir, ...linked];
  const holding = await Promise.all(gitDirs.map((gitDir) => holds(gitDir, ref)));
  return gitDirs
    .filter((_, index) => holding[index])
    .map((gitDir) => ({
      gitDir,
      path: pathOf(repository, gitDir),
      isCards: existsSync(join(gitDir, CARD_MARK)),
      busyWith: operationIn(gitDir),
    }));
}

/** What a checkout is in the middle of, if anything. */
export function operationIn(gitDir: string): string | undefined {
  return OPERATIONS.find(([file]) => existsSync(join(gitDir, file)))?.[1];
}

async function holds(gitDir: string, ref: string): Promise<boolean> {
  const head = await git(['symbolic-ref', '-q', 'HEAD'], { gitDir }).catch(() => undefined);
  const names = [head, ...WAYS_BACK.flatMap((file) => linesOf(join(gitDir, file)))];
  return names.some((name) => name === ref || `refs/heads/${name}` === ref);
}

function pathOf(repository: Repository, gitDir: string): string {
  if (gitDir === repository.gitDir) return repository.root;
  const [pointer] = linesOf(join(gitDir, 'gitdir'));
  return dirname(pointer ? resolve(gitDir, pointer) : gitDir);
}

function linesOf(file: string): string[] {
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
}
