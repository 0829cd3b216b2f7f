import { mkdirSync } from 'node:fs';
import type { Repository } from './checkout.ts';
import { git } from './git.ts';
import { fetchLfs, OFFLINE_LFS } from './lfs.ts';
import { type GitSettings, withoutFilters } from './settings.ts';
import { survey } from './survey.ts';

export const SEE_EVERY_CHANGE = { 'core.trustctime': 'true', 'core.checkStat': 'default', 'core.ignoreStat': 'false' };

export interface Destination {
  /** Empty, or swept since the last run. */
  files: string;
  index: string;
}

/** Writes a commit's files, running no filter of the user's. Git LFS files get their real contents. */
export async function checkOutFiles(
  repository: Repository,
  commit: string,
  { files, index }: Destination,
  { settings, signal }: { settings: GitSettings; signal?: AbortSignal },
): Promise<void> {
  const { usesLfs } = await survey(repository, commit);
  mkdirSync(files, { recursive: true });
  const write = (): Promise<string> =>
    git(['read-tree', '-u', '--reset', commit], {
      gitDir: repository.gitDir,
      workTree: files,
      env: { GIT_INDEX_FILE: index },
      config: {
        ...withoutFilters(settings),
        ...SEE_EVERY_CHANGE,
        'checkout.workers': '0',
        ...(usesLfs && OFFLINE_LFS),
      },
      signal,
    });
  await write().catch(async (error: unknown) => {
    if (!usesLfs || signal?.aborted) throw error;
    await fetchLfs(repository, commit, settings, signal);
    await write();
  });
}
