import type { Repository } from './checkout.ts';
import { git } from './git.ts';
import { isAncestor } from './refs.ts';
import { authorIn, type GitSettings, withoutFilters } from './settings.ts';

/** `contained`: the base has all of these changes already, as after a squash. */
export type Merge = { commit: string } | { conflicts: string[] } | { contained: true };

export interface Sides {
  base: string;
  tip: string;
  settings: GitSettings;
}

/** The commit that has both `base` and `tip`. No ref moves. */
export async function merge(repository: Repository, sides: Sides, message: string): Promise<Merge> {
  const { base, tip, settings } = sides;
  const { gitDir } = repository;
  if (await isAncestor(repository, base, tip)) return { commit: tip };
  const { tree, conflicts } = await mergeTrees(repository, sides);
  if (conflicts) return { conflicts };
  if (tree === (await git(['rev-parse', `${base}^{tree}`], { gitDir }))) return { contained: true };
  const config = authorIn(settings);
  return { commit: await git(['commit-tree', tree, '-p', base, '-p', tip], { gitDir, config, input: `${message}\n` }) };
}

/** Merges in memory, with no driver or filter of the user's, since an agent's files could select one. */
export async function mergeTrees(
  { gitDir }: Repository,
  { base, tip, settings }: Sides,
): Promise<{ tree: string; conflicts?: string[] }> {
  const drivers = [...settings.keys()].filter((key) => /^merge\..+\.driver$/.test(key));
  const config = {
    ...withoutFilters(settings),
    ...Object.fromEntries(drivers.map((key) => [key, 'git merge-file -q %A %O %B'])),
    'merge.renormalize': 'false',
  };
  // With --stdin a conflict is part of the answer, and not an exit code.
  const query = ['merge-tree', '--write-tree', '--stdin', '--name-only', '--no-messages'];
  const [clean, tree = '', ...files] = (await git(query, { gitDir, config, input: `${base} ${tip}\n` })).split('\0');
  return { tree, conflicts: clean === '1' ? undefined : files.filter(Boolean) };
}
