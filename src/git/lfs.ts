import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../errors.ts';
import type { Repository } from './checkout.ts';
import { GitError, git } from './git.ts';
import { type GitSettings, remotesIn } from './settings.ts';

export const LFS_FILTER = { 'filter.lfs.process': 'git-lfs filter-process', 'filter.lfs.required': 'true' };

/** The commit being checked out may be an agent's, and its `.lfsconfig` may name any server. */
export const OFFLINE_LFS = { ...LFS_FILTER, 'lfs.url': 'file:///dev/null' };

export function lfsStore({ commonDir }: Repository): string {
  return join(commonDir, 'lfs/objects');
}

/** Downloads what a commit needs, from the server that the user's own checkout names. */
export async function fetchLfs(
  repository: Repository,
  commit: string,
  settings: GitSettings,
  signal?: AbortSignal,
): Promise<void> {
  const { root, gitDir } = repository;
  const remotes = remotesIn(settings);
  const remote = remotes.find((name) => name === 'origin') ?? remotes[0] ?? 'origin';
  const call = { gitDir, workTree: root === gitDir ? undefined : root, network: true, signal };
  await git(['lfs', 'version'], call).catch(() => {
    throw new GitError('machine', `${root} uses Git LFS, and git-lfs is not installed. Install git-lfs.`);
  });
  await git(['lfs', 'fetch', remote, commit], call).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw new GitError(
      'machine',
      `Some Git LFS files are missing. Run \`git lfs fetch\` in ${root}. ${messageOf(error)}`,
    );
  });
}

/** Downloads what a commit needs only if some of it is missing, since there may be no server to ask. */
export async function ensureLfs(repository: Repository, commit: string, settings: GitSettings): Promise<void> {
  if (!(await hasLfsObjects(repository, commit))) await fetchLfs(repository, commit, settings);
}

export async function hasLfsObjects(repository: Repository, commit: string): Promise<boolean> {
  const listing = await git(['lfs', 'ls-files', '--long', commit], { gitDir: repository.gitDir }).catch(
    () => undefined,
  );
  return listing?.split('\n').every((line) => !line || existsSync(objectPath(repository, line.slice(0, 64)))) ?? false;
}

/** Stores the objects in an untrusted file of `<sha-256> <size>` lines, each followed by its bytes. */
export async function importLfs(repository: Repository, file: string): Promise<void> {
  const handle = await open(file);
  try {
    for (let position = 0; ; ) {
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(100), 0, 100, position);
      if (bytesRead === 0) return;
      const [header, id, size] = /^([0-9a-f]{64}) +([1-9]\d*)\n/.exec(buffer.toString('latin1')) ?? [];
      if (!header || !id) throw new Error('a Git LFS object has no proper name');
      const start = position + header.length;
      position = start + Number(size);
      await store(repository, id, createReadStream(file, { start, end: position - 1 }));
    }
  } finally {
    await handle.close();
  }
}

async function store(repository: Repository, id: string, bytes: NodeJS.ReadableStream): Promise<void> {
  const target = objectPath(repository, id);
  const unchecked = join(repository.commonDir, 'lfs/tmp', randomUUID());
  for (const path of [target, unchecked]) mkdirSync(dirname(path), { recursive: true });
  const hash = createHash('sha256');
  try {
    await pipeline(
      bytes.on('data', (chunk: Buffer) => hash.update(chunk)),
      createWriteStream(unchecked),
    );
    if (hash.digest('hex') !== id) throw new Error(`the Git LFS object ${id} does not match its name`);
    renameSync(unchecked, target);
  } finally {
    rmSync(unchecked, { force: true });
  }
}

function objectPath(repository: Repository, id: string): string {
  return join(lfsStore(repository), id.slice(0, 2), id.slice(2, 4), id);
}
