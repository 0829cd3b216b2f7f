import { join } from 'node:path';
import type { Card } from '../../board/records.ts';
import { UserError } from '../../errors.ts';
import { advance, requireMovable } from '../../git/advance.ts';
import { currentBase } from '../../git/current-base.ts';
import { touches } from '../../git/diff.ts';
import { merge } from '../../git/merge.ts';
import { isAncestor, readRef } from '../../git/refs.ts';
import { acquireLock } from '../../store/lock.ts';
import { digest } from '../../text/digest.ts';
import { oneLine } from '../../text/plain.ts';
import { persist } from '../patience.ts';
import { conflictFeedback, sendBack } from './feedback.ts';
import { type Landing, type LandingEvent, Refusal, SETTINGS_FOLDER, targetOf } from './landing.ts';
import { amendReceipt, landingOf } from './receipt.ts';
import { recheck } from './recheck.ts';
import { tidy } from './tidy.ts';
import { awaitsReview, missingBranch, type Work, withHead, workOf } from './work-of.ts';

type Landed = Extract<LandingEvent, { type: 'landed' | 'sent-back' }>;

const MOST_ROUNDS = 5;

/**
 * Puts a card's work on its base and the card in Done, or sends it back to the agent. Rejects when the card has to
 * stay in Review. Each round starts from what the board and the repository say, so it can be repeated after a crash.
 */
export async function land(landing: Landing): Promise<Landed> {
  const { shift, site, task, signal } = landing;
  const { repository, base } = site.worktrees.settings;
  const lock = await acquireLock(
    join(shift.store.directory, 'locks'),
    `base-${digest(repository.commonDir, base.ref)}`,
    {
      signal,
      onWait: () => shift.emit({ type: 'notice', text: `${task.key} waits for another task to land on ${base.name}` }),
    },
  );
  try {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const result = await tryToLand(landing);
      if (result) return result;
      shift.emit({ type: 'notice', text: `${base.name} has moved, so ${task.key} is brought up to date again` });
    }
    throw new UserError(`${base.name} moved ${MOST_ROUNDS} times while ${task.key} was verified. Try again later.`);
  } finally {
    lock.release();
  }
}

/** Undefined means that the base moved meanwhile. */
async function tryToLand(landing: Landing): Promise<Landed | undefined> {
  const { shift, site, task, unattended, signal } = landing;
  const { repository, base } = site.worktrees.settings;
  const target = await targetOf(site, unattended);
  const { settings } = target;
  const card = await readCard(landing);
  if (!awaitsReview(card) && card.column !== 'done') throw notInReview(card);
  const work = await workOf(card, repository, base);
  const { branch, tip } = work;
  // Before the look at the remote: if the base moves in between, it is this value that no longer holds.
  const from = (await readRef(repository, target.ref)) ?? base.commit;
  const onto = await currentBase(repository, base, { ...site.worktrees.settings, landing: true, settings, signal });
  if (await isLanded(landing, work, onto)) return finish(landing, work, onto, 'already there');
  if (!awaitsReview(card)) throw notInReview(card);
  if (!tip) throw missingBranch(task.key, branch, repository);
  await requireAsHandedOver(landing, card, { ...work, tip }, onto);
  await requireMovable(target);

  const message = `Merge ${task.key}: ${oneLine(task.title)}`;
  const merged = await merge(repository, { base: onto, tip, settings }, message);
  if ('contained' in merged) return finish(landing, work, onto, 'already there');
  if ('conflicts' in merged) return sendBack(landing, conflictFeedback(base.name, onto, merged.conflicts));
  const { commit } = merged;
  if (unattended && (await touches(repository, { from: onto, to: commit }, SETTINGS_FOLDER))) {
    throw new Refusal(`It changes ${SETTINGS_FOLDER}/, which decides how later tasks are run and verified.`);
  }
  const failure = await recheck(landing, { branch, tip, onto, commit });
  await requireUnchanged(landing, card, work);
  if (failure) return (await readRef(repository, target.ref)) === from ? sendBack(landing, failure) : undefined;

  signal.throwIfAborted();
  landingOf(shift, task.id).write({ tip, onto });
  if (!(await isAncestor(repository, from, commit))) return undefined;
  if (!(await advance(target, from, commit, `vp: land ${task.key}`))) return undefined;
  return finish(landing, work, commit, site.verify ? 'verified' : 'not verified');
}

/** A branch that was reset is in its base too, so the commit must be one that was handed over or accepted. */
async function isLanded({ shift, site, task }: Landing, { tip, head }: Work, onto: string): Promise<boolean> {
  const accepted = landingOf(shift, task.id).read()?.tip;
  const inBase = async (commit?: string): Promise<boolean> =>
    commit !== undefined && isAncestor(site.worktrees.settings.repository, commit, onto);
  if (tip && !(await inBase(tip))) return false;
  return (accepted !== undefined && accepted === (tip ?? accepted) && (await inBase(accepted))) || inBase(head);
}

async function requireAsHandedOver(
  { shift, site, task, unattended, seen }: Landing,
  card: Card,
  { branch, tip, head }: Work & { tip: string },
  onto: string,
): Promise<void> {
  const { repository, base } = site.worktrees.settings;
  if (seen && seen !== tip) throw new Refusal(`${branch} has changed since it was shown. Review it again.`);
  if (unattended && card.blockedReason) throw new Refusal(`It is blocked: ${card.blockedReason}`);
  if (card.headSha && !head) {
    throw new Refusal(`The commit that was handed over is not in ${site.root}. Fetch ${branch} from its worker.`);
  }
  if (await isAncestor(repository, tip, onto)) {
    throw new Refusal(`${branch} has nothing that ${base.name} lacks. If it is merged: vp board move ${task.key} done`);
  }
  if (tip === head) return;
  const moved = `${branch} is not at the commit that was handed over`;
  if (unattended) throw new Refusal(`${moved}.`);
  if (!site.verify) throw new Refusal(`${moved}, and there is no command to verify it anew. Give one with --verify.`);
  shift.emit({ type: 'notice', text: `${moved}, so it is verified as it is now` });
}

/** Verify takes a while, and a reviewer may have sent the card back by now. */
async function requireUnchanged(landing: Landing, card: Card, { branch, tip }: Work): Promise<void> {
  const now = await readCard(landing);
  if (!awaitsReview(now)) throw notInReview(now);
  const tipNow = await readRef(landing.site.worktrees.settings.repository, `refs/heads/${branch}`);
  if (tipNow === tip && now.headSha === card.headSha) return;
  throw new Refusal(`${branch} changed while it was verified. Review it again.`);
}

async function finish(
  landing: Landing,
  work: Work,
  commit: string,
  how: Extract<Landed, { type: 'landed' }>['how'],
): Promise<Landed> {
  const { shift, site, task, patience } = landing;
  await persist(patience, () => shift.board.move(task.id, 'done'));
  amendReceipt(shift, task.id, { returns: 0, held: undefined });
  const kept = await tidy(landing, work, commit);
  const { name: base } = site.worktrees.settings.base;
  return { type: 'landed', task: task.key, branch: work.branch, base, commit, how, kept };
}

function readCard({ shift, task, patience }: Landing): Promise<Card> {
  return persist(patience, async () => withHead(shift, await shift.board.card(task.id)));
}

export function notInReview({ key, column }: Card): Refusal {
  return new Refusal(`Task ${key} is in ${column}, and only a task in Review or PR Ready can be accepted.`);
}
