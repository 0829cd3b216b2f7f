import { existsSync, statSync, utimesSync } from 'node:fs';
import { type GitCall, git } from '../../git/git.ts';
import { emptyWorkTree } from '../empty-work-tree.ts';
import type { Fence } from '../fence.ts';
import { addRescueRef } from '../save.ts';

interface Entry {
  mode: string;
  object: string;
}

// A deletion, or an empty file such as `git add -N` records.
const NO_CONTENT = /^(0+$|e69de29bb2d1|473a0f4c3be8)/;
const AUTHOR = { 'user.name': 'vp', 'user.email': 'vp@localhost' };

/**
 * Carries the user's index from where the run began to `tip`, keeping what they had staged. Where the run
 * committed something else over that, its version wins, and the note that is returned says where theirs went.
 */
export async function followCommits(fence: Fence, tip: string): Promise<string | undefined> {
  const { tip: start, index } = fence.record;
  const call = { gitDir: fence.view.repository.gitDir, workTree: emptyWorkTree(fence.confinement.stateDirectory) };
  const written = existsSync(index) ? Math.floor(statSync(index).mtimeMs / 1000) : undefined;
  const [staged, committed] = await Promise.all([
    changes(['diff-index', '--cached', start], call),
    changes(['diff-tree', '-r', start, tip], call),
  ]);
  const overtaken = [...committed].filter(([path]) => staged.has(path));
  const differing = overtaken.flatMap(([path, { object }]) => {
    const theirs = staged.get(path)?.object ?? object;
    return theirs === object || NO_CONTENT.test(theirs) ? [] : theirs;
  });
  const rescued = (await holdsAll(tip, start, differing, call)) ? undefined : await rescueIndex(fence, call);

  const input = overtaken.map(([path, { mode, object }]) => `${mode} ${object}\t${path}\0`).join('');
  if (input) await git(['update-index', '-z', '--index-info'], { ...call, input });
  await git(['read-tree', '-m', '-i', start, tip], call);
  // Git distrusts entries as new as the index itself, and it saw no files to check them against just now.
  if (written) utimesSync(index, written, written);
  return rescued && `The agent committed over changes that you had staged. Your index was saved as ${rescued}`;
}

async function changes(command: string[], call: GitCall): Promise<Map<string, Entry>> {
  const raw = await git([...command, '--raw', '-z', '--no-renames', '--ignore-submodules=dirty', '--'], call);
  const lines = raw.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g);
  return new Map([...lines].map(([, mode = '', object = '', path = '']) => [path, { mode, object }]));
}

async function holdsAll(tip: string, start: string, objects: string[], call: GitCall): Promise<boolean> {
  if (objects.length === 0) return true;
  const added = new Set(
    (await git(['rev-list', '--objects', '--no-object-names', tip, `^${start}`], call)).split('\n'),
  );
  return objects.every((object) => added.has(object));
}

async function rescueIndex(fence: Fence, call: GitCall): Promise<string> {
  const parents = fence.record.unborn ? [] : ['-p', fence.record.tip];
  const tree = await git(['write-tree'], call);
  const message = ['-m', 'What was staged before vp run'];
  const commit = await git(['commit-tree', ...parents, ...message, tree], { ...call, config: AUTHOR });
  return addRescueRef(fence, commit, 'staged');
}
