import { hostname } from 'node:os';
import { checksumOf, type Handoff, type Handoffs, pickHandoff } from '../../board/handoffs.ts';
import { messageOf, UserError } from '../../errors.ts';
import { REMOTE } from '../../git/clone.ts';
import { type GitCall, git } from '../../git/git.ts';
import { countAhead, readRef } from '../../git/refs.ts';
import { count, oneLine } from '../../text/plain.ts';
import { asInput, listChanges, readChanges } from './changes.ts';
import { fetchFromOrigin, trackOrigin } from './origin.ts';
import { applyPatch } from './patch.ts';
import { withRawGit } from './raw-git.ts';
import { howToApply, keepRejected } from './rejected.ts';
import { howToGetBack, saveDetachedCommits } from './reset.ts';
import { keepUnderRef, snapshot } from './snapshot.ts';
import { type Head, requireBranchName, settledHead, switchTo } from './switch.ts';
import type { WorkingCopy } from './working-copy.ts';
import { findObstacle, type Rewrite, rewriteFiles } from './write-files.ts';

/** Puts the checkout on origin's copy of a hand-off's branch, and applies its patch. Not `ok` if that is left to do. */
export async function receive(
  copy: WorkingCopy,
  board: Handoffs,
  wanted: string | undefined,
  signal?: AbortSignal,
): Promise<{ ok: boolean; text: string }> {
  const { name, repository, card } = copy;
  const handoff = pickHandoff(await board.list(), wanted);
  const { id, branch } = handoff;
  await requireBranchName(copy, branch);
  if (card && card.branch !== branch) {
    throw new UserError(
      `${name} is the worktree of ${card.branch}, and cannot take ${branch}. Name a registered checkout.`,
    );
  }
  const [patch, { tip, failure }] = await Promise.all([board.read(handoff), fetchFromOrigin(copy, branch, signal)]);
  if (checksumOf(patch) !== handoff.sha256)
    throw new UserError(`Hand-off ${id} does not match its checksum. Try again.`);
  if (failure) throw new UserError(`Could not fetch ${branch}, so nothing was received. ${failure}`);
  if (!tip) throw new UserError(`${REMOTE} of ${repository.root} has no branch ${branch}. Is it the same repository?`);

  const [head, changes] = await Promise.all([settledHead(copy), readChanges(copy)]);
  const lines: string[] = [];
  let problem: string | undefined;
  if (changes.length === 0) {
    lines.push(...(await saveLocalCommits(copy, branch, tip)), ...(await saveDetachedCommits(copy, head)));
    const switched = await switchTo(copy, head, { branch, tip });
    await trackOrigin(switched, branch);
    problem = await withRawGit(switched, tip, (raw) => land(switched, raw, { handoff, patch, tip }));
    // Only a receive that was cut short may find its own work there.
  } else if (!isAt(head, handoff) || (await snapshot(copy, head, changes)) !== handoff.tree) {
    throw new UserError(
      `${repository.root} has uncommitted changes:\n${listChanges(changes)}\nCommit, stash or reset them first.`,
    );
  }

  const where = `${name} is on ${branch}, at ${tip.slice(0, 10)}`;
  if (problem) {
    const file = keepRejected(copy.store, repository.root, handoff, patch);
    lines.unshift(`${where}, but the patch was not applied: ${problem}`, howToApply({ file, branch }));
  } else lines.unshift(`${where}, with ${count(handoff.files, 'uncommitted file')} from ${oneLine(handoff.machine)}.`);
  await board.markReceived(id, hostname()).catch((error: unknown) => {
    lines.push(`The board still lists the hand-off as waiting. ${messageOf(error)}`);
  });
  return { ok: !problem, text: lines.join('\n') };
}

function isAt(head: Head, { branch, head: tip }: Handoff): boolean {
  return head.branch === branch && head.tip === tip;
}

async function saveLocalCommits(copy: WorkingCopy, branch: string, tip: string): Promise<string[]> {
  const local = await readRef(copy.repository, `refs/heads/${branch}`);
  const commits = local ? await countAhead(copy.repository, local, tip) : 0;
  if (!local || commits === 0) return [];
  const ref = await keepUnderRef(copy, local);
  return [
    `${branch} here had commits that ${REMOTE} lacks.`,
    ...howToGetBack(copy, ref, { commits, files: 0, moved: true }),
  ];
}

/** Returns why not, with no file touched. */
async function land(
  copy: WorkingCopy,
  raw: GitCall,
  { handoff, patch, tip }: { handoff: Handoff; patch: Buffer; tip: string },
): Promise<string | undefined> {
  const isExact = tip === handoff.head;
  let tree: string;
  try {
    tree = await applyPatch(raw, patch, isExact ? 'exact' : 'three-way');
  } catch (error) {
    return oneLine(
      messageOf(error).replace(/^git apply failed in .*?: |Applied patch to .* cleanly\.|Falling back.*/g, ''),
      500,
    );
  }
  if (isExact && tree !== handoff.tree) return 'it does not give the files that were sent.';

  const listing = await git(['diff-tree', '-r', '-z', '--raw', '--no-renames', tip, tree], { ...raw, bytes: true });
  const entries = [...listing.matchAll(/:(\d+ \d+) \w+ \w+ (\w)\0([^\0]+)\0/g)];
  if (entries.some(([, modes]) => modes?.includes('160000'))) return 'it changes a submodule.';
  const paths = (kinds: string): string[] =>
    entries.flatMap(([, , kind = '', path = '']) => (kinds.includes(kind) ? path : []));
  const hidden = await hiddenFiles(copy);
  const expendable = new Set(paths('DMT').filter((path) => !hidden.has(path)));
  const rewrite: Rewrite = { remove: paths('D'), write: paths('AMT'), expendable };
  const obstacle = findObstacle(copy.repository.root, rewrite);
  if (obstacle) return `${obstacle} is in the way, and git does not track what is in it.`;
  await rewriteFiles(copy.repository.root, rewrite, raw);
  // Outside a sparse checkout's folders a file is absent anyway, and its deletion would not show.
  const unseen = paths('DMT').filter((path) => hidden.has(path));
  if (unseen.length > 0)
    await git(['update-index', '--no-skip-worktree', '-z', '--stdin'], { ...copy.call, ...asInput(unseen) });
  return undefined;
}

/** Those marked assume-unchanged or skip-worktree, whose edits `git status` does not show. */
async function hiddenFiles({ call }: WorkingCopy): Promise<Set<string>> {
  const entries = (await git(['ls-files', '-v', '-z'], { ...call, bytes: true })).split('\0');
  return new Set(entries.filter((entry) => /^[a-zS] /.test(entry)).map((entry) => entry.slice(2)));
}
