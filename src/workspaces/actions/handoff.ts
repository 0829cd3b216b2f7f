import { lstatSync } from 'node:fs';
import { hostname } from 'node:os';
import { checksumOf, type Handoff, type Handoffs, MOST_PATCH_BYTES, PATCH_LIMIT } from '../../board/handoffs.ts';
import { messageOf, UserError } from '../../errors.ts';
import { REMOTE } from '../../git/clone.ts';
import { git } from '../../git/git.ts';
import { push } from '../../git/push.ts';
import { isAncestor } from '../../git/refs.ts';
import { survey } from '../../git/survey.ts';
import { memory } from '../../store/memory.ts';
import { count } from '../../text/plain.ts';
import { type Change, countFiles, readChanges } from './changes.ts';
import {
  fetchFromOrigin,
  forNetwork,
  hasOrigin,
  requireUsualLfsServer,
  trackOrigin,
  withoutAddresses,
} from './origin.ts';
import { applyPatch, makePatch } from './patch.ts';
import { withRawGit } from './raw-git.ts';
import { readForReset, resetTo } from './reset.ts';
import { requireWhole, stage } from './snapshot.ts';
import { settledHead } from './switch.ts';
import type { WorkingCopy } from './working-copy.ts';
import { pathOf, requireClearable } from './write-files.ts';

/** Pushes the branch and stores the rest on the board. The checkout is reset only once both are confirmed. */
export async function handOff(copy: WorkingCopy, board: Handoffs, signal?: AbortSignal): Promise<string> {
  const { name, repository } = copy;
  const [head, changes, known] = await Promise.all([settledHead(copy), readChanges(copy), board.list()]);
  const { branch, tip } = head;
  if (!branch) throw new UserError(`${name} is on no branch. Make one there with: git switch -c NAME`);
  if (!hasOrigin(copy)) throw new UserError(`${repository.root} has no remote named ${REMOTE} to push to. Add one.`);
  await requireWhole(copy, changes, 'hand off');
  requireClearable(copy, changes);
  const { tree, patch } = await pack(copy, tip, changes);

  const unchanged = (what: string) => (error: unknown) => {
    throw new UserError(`${what}, so nothing was reset in ${name}. ${withoutAddresses(copy, messageOf(error))}`);
  };
  const pushed = await publish(copy, branch, tip, signal).catch(unchanged(`Could not push ${branch}`));
  // Once a reset has begun, what is left here is only part of the work, and must not be sent as if it were all.
  const resetting = memory<string>(copy.store, 'handoff-being-reset', repository.root);
  const alike = known.filter((other) => other.branch === branch && other.head === tip);
  const cutShort = alike.find(({ id }) => id === resetting.read());
  const earlier =
    cutShort && (await isPartOf(copy, tree, cutShort))
      ? cutShort
      : alike.find(({ receivedAt }) => !receivedAt && patch.length === 0);
  const fields = { branch, head: tip, tree, files: patch.length === 0 ? 0 : countFiles(changes), machine: hostname() };
  const stored =
    earlier ?? (await store(board, fields, patch).catch(unchanged('Could not store the patch on the board')));
  const lines = [
    `${branch} is on ${REMOTE}, and ${count(stored.files, 'uncommitted file')} on the board as hand-off ${stored.id}.`,
    `On the other machine: vp workspace receive --handoff ${stored.id}`,
  ];

  await trackOrigin(copy, branch);
  const now = await readForReset(copy);
  if (now.head.branch !== branch || now.head.tip !== tip || (now.tree ?? tree) !== tree) {
    throw new UserError([...lines, `${name} changed meanwhile, so it was not reset. Hand it off again.`].join('\n'));
  }
  resetting.write(stored.id);
  const report = await resetTo(copy, now, { branch, tip: pushed }).catch((error: unknown) => {
    throw new UserError([...lines, messageOf(error)].join('\n'));
  });
  resetting.forget();
  return [...lines, ...report].join('\n');
}

/** Whether each change in the tree is one that the hand-off has. */
async function isPartOf({ repository: { gitDir } }: WorkingCopy, tree: string, sent: Handoff): Promise<boolean> {
  const changesTo = async (to: string): Promise<string[]> =>
    (await git(['diff-tree', '-r', '--no-renames', sent.head, to], { gitDir })).split('\n').filter(Boolean);
  const [left, all] = await Promise.all([changesTo(tree), changesTo(sent.tree).catch(() => [])]);
  const known = new Set(all);
  return left.every((change) => known.has(change));
}

async function pack(copy: WorkingCopy, tip: string, changes: Change[]): Promise<{ tree: string; patch: Buffer }> {
  const tooLarge = new UserError(
    `The uncommitted work in ${copy.name} is over ${PATCH_LIMIT}, the most that a board stores. Commit or ignore the large files.`,
  );
  const added = changes.filter(({ onDisk, inHead }) => onDisk && !inHead);
  const size = added.reduce((sum, { path }) => sum + lstatSync(pathOf(copy.repository.root, path)).size, 0);
  if (size > MOST_PATCH_BYTES) throw tooLarge;
  return withRawGit(copy, tip, async (raw) => {
    const tree = await stage(raw, changes);
    const patch = await makePatch(raw, tip, tree, MOST_PATCH_BYTES);
    if (patch.length > MOST_PATCH_BYTES) throw tooLarge;
    // The other side's step, tried while the files are still here.
    await git(['read-tree', tip], raw);
    const rebuilt = await applyPatch(raw, patch, 'exact').catch(messageOf);
    if (rebuilt === tree) return { tree, patch };
    throw new UserError(
      `Git cannot rebuild the work in ${copy.name} from a patch (${rebuilt}). Commit it, and hand off again.`,
    );
  });
}

/** Returns origin's tip, once a fetch has shown that it holds the commit. Nothing is ever forced. */
async function publish(copy: WorkingCopy, branch: string, commit: string, signal?: AbortSignal): Promise<string> {
  const { repository } = copy;
  if ((await survey(repository, commit)).usesLfs) await requireUsualLfsServer(copy);
  // It is refused, and needs no push, if origin is merely ahead.
  const refusal = await push(forNetwork(copy), { remote: REMOTE, branch, commit, signal }).catch(messageOf);
  const { tip, failure } = await fetchFromOrigin(copy, branch, signal);
  if (tip && !failure && (await isAncestor(repository, commit, tip))) return tip;
  throw new Error(refusal || failure || `${REMOTE} took the push, but a fetch does not find it.`);
}

async function store(board: Handoffs, fields: Parameters<Handoffs['store']>[0], patch: Buffer): Promise<Handoff> {
  const stored = await board.store(fields, patch);
  if (stored.storedAt && stored.sha256 === checksumOf(patch)) return stored;
  throw new Error('The board did not confirm its checksum.');
}
