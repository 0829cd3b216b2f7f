import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../errors.ts';
import { git } from '../../git/git.ts';
import { survey } from '../../git/survey.ts';
import { visible } from '../../text/plain.ts';
import { ownSubmodules } from '../checkout/submodules.ts';
import { inside } from '../inside.ts';
import { type WorkingCopy, withSettings } from './working-copy.ts';

export interface Change {
  /** The name's bytes, one to a character. */
  path: string;
  /** As `git status --short` gives it. */
  code: string;
  inHead: boolean;
  onDisk: boolean;
  unmerged?: boolean;
  /** Set for what no patch or commit of ours can hold: what it is. */
  apart?: string;
}

/** What git says of a file that it passed over. */
export const PASSED_OVER = /Permission denied|could not open|unable to access|Ignoring path|File name too long/;

const MOST_NAMED = 50;
const LONGEST_READ_MS = 60_000;
const NONE = '000000';
const GITLINK = '160000';
const STATUS = ['status', '--porcelain=v2', '-z', '--untracked-files=all', '--ignore-submodules=dirty', '--no-renames'];

/** All that is not committed. It rejects if anything could not be read, so an empty list means clean. */
export async function readChanges(copy: WorkingCopy, limitMs = LONGEST_READ_MS): Promise<Change[]> {
  // Git opens a nested repository's files, and links can make any of them a pipe.
  const signal = AbortSignal.timeout(limitMs);
  const limited = { ...copy, call: { ...copy.call, signal } };
  try {
    const [own, inner] = await Promise.all([status(limited), inSubmodules(limited)]);
    return [...own, ...inner.filter(({ path }) => !own.some((change) => change.path === path))];
  } catch (error) {
    const why = signal.aborted
      ? `Git did not finish in ${limitMs / 1000} s. Look for a pipe or a link in a nested repository, and remove it.`
      : messageOf(error);
    throw new UserError(`Could not read ${copy.repository.root}, so it may hold changes. ${why}`);
  }
}

async function status({ call, card }: WorkingCopy): Promise<Change[]> {
  const spared = (card?.provided ?? []).map((path) => `:(exclude,literal)${path}`);
  const listing = await git([...STATUS, '--', ...spared], { ...call, bytes: true, failOn: PASSED_OVER });
  return listing.split('\0').flatMap((entry): Change | [] => {
    if (entry.startsWith('?')) {
      const apart = entry.endsWith('/') ? 'a repository of its own' : undefined;
      return { path: entry.slice(2), code: '??', inHead: false, onDisk: true, apart };
    }
    if (!/^[1u] /.test(entry)) return [];
    const unmerged = entry.startsWith('u');
    const fields = entry.split(' ');
    const modes = unmerged ? fields.slice(4, 7) : fields.slice(3, 6);
    return {
      path: fields.slice(unmerged ? 10 : 8).join(' '),
      code: fields[1]?.replaceAll('.', ' ') ?? '',
      inHead: modes[0] !== NONE,
      onDisk: modes[2] !== NONE,
      unmerged,
      apart: modes.includes(GITLINK) ? 'a submodule' : undefined,
    };
  });
}

/** Git would enter each one with that one's own config, and an agent may have made it. */
async function inSubmodules(copy: WorkingCopy): Promise<Change[]> {
  const { repository, store, card } = copy;
  if (!existsSync(join(repository.root, '.gitmodules'))) return [];
  const entry = (path: string, apart: string): Change => ({
    path: Buffer.from(path).toString('latin1'),
    code: ' m',
    inHead: true,
    onDisk: true,
    apart,
  });
  if (card) {
    const { submodules } = await survey(repository, await git(['rev-parse', 'HEAD'], { gitDir: repository.gitDir }));
    const isFilled = (path: string | undefined): boolean => !!path && existsSync(path) && readdirSync(path).length > 0;
    return submodules
      .filter(({ path }) => isFilled(inside(repository.root, path)))
      .map(({ path }) => entry(path, 'a submodule, not looked into'));
  }
  const { submodules, foreign } = await ownSubmodules(repository, store.directory);
  const found = foreign.map((dotGit) =>
    entry(dotGit.slice(repository.root.length + 1, -'/.git'.length), 'a submodule with its own .git, not looked into'),
  );
  for (const { path, view } of submodules) {
    const inner = await withSettings({ ...copy, repository: view.repository });
    const changes = await status({ ...inner, call: { ...inner.call, env: copy.call.env, signal: copy.call.signal } });
    if (changes.length > 0) found.push(entry(path, 'a submodule'));
  }
  return found;
}

export function nameOf(path: string): string {
  const name = Buffer.from(path, 'latin1').toString();
  return visible(/[\n\r\t"]/.test(name) ? JSON.stringify(name) : name);
}

/** One line each, as `git status --short` would give them. */
export function listChanges(changes: Change[], most = MOST_NAMED): string {
  const lines = changes
    .slice(0, most)
    .map(({ code, path, apart }) => `${code} ${nameOf(path)}${apart ? ` (${apart})` : ''}`);
  return [...lines, ...(changes.length > most ? [`… and ${changes.length - most} more`] : [])].join('\n');
}

export function asInput(paths: string[]): { input: string; bytes: true } {
  return { input: paths.map((path) => `${path}\0`).join(''), bytes: true };
}

/** A file that is deleted in the index and untracked has two entries. */
export function countFiles(changes: Change[]): number {
  return new Set(changes.filter(({ apart }) => !apart).map(({ path }) => path)).size;
}

/** For the end of an action's report. */
export function whatStays(changes: Change[]): string[] {
  return changes.length > 0 ? [`These are still there:\n${listChanges(changes)}`] : [];
}
