import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type GitCall, git } from '../../git/git.ts';
import { digest } from '../../text/digest.ts';
import type { WorkingCopy } from './working-copy.ts';

const SHARED_SETTINGS = ['filemode', 'symlinks', 'ignorecase', 'precomposeunicode', 'sharedrepository'];

/**
 * Lends a git directory that has the repository's objects, an index of `commit`, and nothing else: no config of
 * the user's, and attributes that outrank all others. Through it a file's bytes are its blob's.
 */
export async function withRawGit<Result>(
  { store, repository, settings }: WorkingCopy,
  commit: string,
  use: (raw: GitCall) => Promise<Result>,
): Promise<Result> {
  const { root, commonDir, objectFormat } = repository;
  // One name for each checkout, so that the next action clears what a killed one left.
  const gitDir = join(store.directory, 'actions', digest(root));
  const remove = (): void => rmSync(gitDir, { recursive: true, force: true });
  remove();
  for (const name of ['refs', 'info']) mkdirSync(join(gitDir, name), { recursive: true });
  const format = objectFormat === 'sha1' ? '0' : `1\n[extensions] objectformat = ${objectFormat}`;
  writeFileSync(join(gitDir, 'config'), `[core] repositoryformatversion = ${format}\n`);
  writeFileSync(join(gitDir, 'HEAD'), 'ref: refs/heads/none\n');
  writeFileSync(join(gitDir, 'info/attributes'), '* -text -eol -filter -ident !working-tree-encoding !diff !merge\n');
  const shared = [...settings].filter(([key]) => SHARED_SETTINGS.some((name) => key === `core.${name}`));
  const raw = {
    gitDir,
    workTree: root,
    config: Object.fromEntries(shared),
    env: { GIT_OBJECT_DIRECTORY: join(commonDir, 'objects'), GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' },
  };
  try {
    await git(['read-tree', commit], raw);
    return await use(raw);
  } finally {
    remove();
  }
}
