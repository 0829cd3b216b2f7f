import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../../git/checkout.ts';
import { git } from '../../git/git.ts';
import type { Position } from '../private-git.ts';

/** Behind the fence, a detached HEAD is a branch of this name. */
export const DETACHED = 'refs/heads/vp-detached';

const OPERATIONS = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
};

/** Where the user's checkout stands. */
export async function readHead({ gitDir }: Repository): Promise<Pick<Position, 'ref' | 'tip' | 'unborn'>> {
  const [ref, tip] = await Promise.all([
    git(['symbolic-ref', '-q', 'HEAD'], { gitDir }).catch(() => DETACHED),
    git(['rev-parse', '-q', '--verify', 'HEAD'], { gitDir }).catch(() => undefined),
  ]);
  if (tip) return { ref, tip };
  return { ref, tip: await git(['hash-object', '-t', 'tree', '/dev/null'], { gitDir }), unborn: true };
}

export function unfinishedOperation({ gitDir }: Repository): string | undefined {
  return Object.entries(OPERATIONS).find(([marker]) => existsSync(join(gitDir, marker)))?.[1];
}
