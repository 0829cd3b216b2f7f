import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expandPath } from '../../config/paths.ts';
import type { Repository } from '../../git/checkout.ts';
import { git } from '../../git/git.ts';

/** A line for a report, if git would have run any of these. Hooks run a checkout's own scripts, so we run none. */
export async function skippedHooks({ root, gitDir, commonDir }: Repository, names: string[]): Promise<string[]> {
  // The last value is ours, which turns them off.
  const own = (await git(['config', '--get-all', 'core.hooksPath'], { gitDir })).split('\n').at(-2);
  const folder = expandPath(own ?? join(commonDir, 'hooks'), root);
  const found = names.filter((name) => existsSync(join(folder, name)));
  return found.length > 0 ? [`No hook ran (${found.join(', ')}), since it could run what an agent wrote.`] : [];
}
