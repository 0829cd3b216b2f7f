import type { Repository } from './checkout.ts';
import { git } from './git.ts';
import { isAncestor } from './refs.ts';
import { type GitSettings, withoutFilters } from './settings.ts';

/** `contained`: the base has all of these changes already, as after a squash. */
export type Merge = { commit: string } | { conflicts: string[] } | { contained: true };

export interface MergeRequest {
  base: string;
  tip: string;
  message: string;
  settings: GitSettings;
}

/** The commit that has both `base` and `tip`, made in memory. No ref moves, and no program of the user's runs. */
export async function merge(repository: Repository, { base, tip, message, settings }: MergeRequest): Promise<Merge> {
  if (await isAncestor(repository, base, tip)) return { commit: tip };
  const { gitDir } = repository;
  const drivers = [...settings.keys()].filter((key) => /^merge\..+\.driver$/.test(key));
  const config = {
    ...withoutFilters(settings),
    ...Object.fromEntries(drivers.map((key) => [key, 'git merge-file -q %A %O %B'])),
    'merge.renormalize': 'false',
    'user.name': settings.get('user.name') || 'vp',
    'user.email': settings.get('user.email') || 'vp@localhost',
  };
  // With --stdin a conflict is part of the answer, and not an exit code.
  const query = ['merge-tree', '--write-tree', '--stdin', '--name-only', '--no-messages'];
  const [clean, tree = '', ...files] = (await git(query, { gitDir, config, input: `${base} ${tip}\n` })).split('\0');
  if (clean !== '1') return { conflicts: files.filter(Boolean) };
  if (tree === (await git(['rev-parse', `${base}^{tree}`], { gitDir }))) return { contained: true };
  return { commit: await git(['commit-tree', tree, '-p', base, '-p', tip], { gitDir, config, input: `${message}\n` }) };
}
