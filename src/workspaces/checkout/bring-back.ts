import { messageOf } from '../../errors.ts';
import { moveRef } from '../../git/refs.ts';
import type { Fence } from '../fence.ts';
import { saveWork } from '../save.ts';
import { followCommits } from './follow.ts';
import { DETACHED, readHead, unfinishedOperation } from './head.ts';

/** Brings a dead run's commits to the user's checkout and leaves its files alone. Returns what to tell the user. */
export async function bringBack(fence: Fence): Promise<string[]> {
  const { repository } = fence.view;
  const { ref, tip: start, unborn } = fence.record;
  const lines: string[] = [];

  async function move(tip: string): Promise<void> {
    const head = await readHead(repository);
    if (head.ref !== ref || unfinishedOperation(repository)) throw new Error('the checkout has moved on');
    const target = ref === DETACHED ? 'HEAD' : ref;
    // It is there already if we died between this and the index.
    if (head.tip !== tip) await moveRef(repository, target, unborn ? '' : start, tip);
    lines.push(`${target.replace('refs/heads/', '')} is now at ${tip.slice(0, 10)}, with the agent's commits.`);
    const note = await followCommits(fence, tip).catch(
      (error: unknown) => `Your index is still as it was before them. \`git reset\` updates it. ${messageOf(error)}`,
    );
    if (note) lines.push(note);
  }

  const expendable = unborn ? start : undefined;
  const { troubles, notes } = await saveWork(fence, { mode: 'commits', message: '', expendable, move });
  if (troubles.length > 0) {
    lines.push(`In its own copy of the repository, the agent ${troubles.join('; ')}. The files are as it left them.`);
  }
  return [...lines, ...notes];
}
