import fs from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../errors.ts';
import type { Repository } from './checkout.ts';
import { git } from './git.ts';

/** The object that a full ref name points at, or undefined when there is no such ref. */
export async function readRef(repository: Repository, ref: string): Promise<string | undefined> {
  const sizeOf = (name: string): number | undefined =>
    fs.statSync(join(repository.commonDir, name), { throwIfNoEntry: false })?.size;
  // isomorphic-git parses all packed refs at each call, which soon costs more than the process that it saves.
  if (repository.objectFormat !== 'sha1' || sizeOf('reftable') !== undefined || (sizeOf('packed-refs') ?? 0) > 32_768) {
    return (await listRefs(repository, [ref])).get(ref);
  }
  const { resolveRef } = await import('./in-process.ts');
  return resolveRef({ fs, gitdir: repository.commonDir, ref }).catch((error: unknown) => {
    if (codeOf(error) === 'NotFoundError') return undefined;
    throw error;
  });
}

/** Name to object, for the refs that match the patterns of `git for-each-ref`. */
export async function listRefs({ gitDir }: Repository, patterns: string[]): Promise<Map<string, string>> {
  const lines = await git(['for-each-ref', '--format=%(refname) %(objectname)', ...patterns], { gitDir });
  return new Map(lines ? lines.split('\n').map((line) => line.split(' ') as [string, string]) : []);
}

/** Compare-and-swap. An empty `from` means that the ref must not exist yet. */
export async function moveRef({ gitDir }: Repository, ref: string, from: string, to: string): Promise<void> {
  await git(['update-ref', '--create-reflog', '-m', 'vp: save a run', ref, to, from], { gitDir });
}

export interface Divergence {
  /** The commits on the tip that the base lacks, oldest first. */
  commits: Commit[];
  /** They start from an older commit than the base. */
  behind: boolean;
  /** They leave every file as it was where they start. */
  empty: boolean;
}

export async function divergence({ gitDir }: Repository, base: string, tip: string): Promise<Divergence> {
  const query = [
    'rev-list',
    '--boundary',
    '--topo-order',
    '--max-count=1000',
    '--no-commit-header',
    '--encoding=UTF-8',
  ];
  const lines =
    base === tip ? '' : await git([...query, '--format=%m %H %T %<(500,trunc)%s', tip, `^${base}`, '--'], { gitDir });
  const all = [...lines.matchAll(/^(.) (\w+) (\w+)(.*)$/gm)].map(([, mark, sha = '', tree, subject = '']) => ({
    mark,
    sha,
    tree,
    subject,
  }));
  const [own, starts] = [all.filter(({ mark }) => mark !== '-'), all.filter(({ mark }) => mark === '-')];
  return {
    commits: own.map(({ sha, subject }) => ({ sha, subject: subject.trim() })).reverse(),
    behind: own.length > 0 && !starts.some(({ sha }) => sha === base),
    empty: starts.some(({ tree }) => tree === own[0]?.tree),
  };
}

export interface Commit {
  sha: string;
  subject: string;
}

/** How many commits `tip` has that `other` lacks. */
export async function countAhead({ gitDir }: Repository, tip: string, other: string): Promise<number> {
  return tip === other ? 0 : Number(await git(['rev-list', '--count', tip, `^${other}`, '--'], { gitDir }));
}

export async function isAncestor(repository: Repository, older: string, newer: string): Promise<boolean> {
  return (await countAhead(repository, older, newer)) === 0;
}
