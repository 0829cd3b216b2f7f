import { git } from '../../git/git.ts';
import { authorIn } from '../../git/settings.ts';
import { count, oneLine } from '../../text/plain.ts';
import { countFiles, readChanges, whatStays } from './changes.ts';
import { snapshot, stashCommit } from './snapshot.ts';
import { settledHead } from './switch.ts';
import type { WorkingCopy } from './working-copy.ts';
import { clearChanges, requireClearable } from './write-files.ts';

/** Parks the uncommitted work, untracked files included, as an entry of the repository's own stash. */
export async function stash(copy: WorkingCopy, message: string | undefined): Promise<string> {
  const { name, repository, settings } = copy;
  const [head, changes] = await Promise.all([settledHead(copy), readChanges(copy)]);
  const files = countFiles(changes);
  if (files === 0) return [`${name} has nothing to stash.`, ...whatStays(changes)].join('\n');

  requireClearable(copy, changes);
  const label = oneLine(message ?? '') || `vp workspace stash, ${new Date().toISOString()}`;
  const commit = await stashCommit(copy, head, { changes, tree: await snapshot(copy, head, changes), label });
  const entry = ['-m', `On ${head.branch ?? '(no branch)'}: ${label}`, commit];
  await git(['stash', 'store', ...entry], { gitDir: repository.gitDir, config: authorIn(settings) });
  await clearChanges(copy, changes);
  return [
    `Stashed ${count(files, 'file')} as "${label}". To get the work back, in ${repository.root}:`,
    `  git stash apply --index ${commit.slice(0, 12)}`,
    ...whatStays(await readChanges(copy)),
  ].join('\n');
}
