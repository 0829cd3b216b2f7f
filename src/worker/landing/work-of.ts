import type { Board } from '../../board/board.ts';
import { MAX_COMMITS } from '../../board/clean.ts';
import type { Card, StoredReport } from '../../board/records.ts';
import { UserError } from '../../errors.ts';
import type { Base } from '../../git/base.ts';
import type { Repository } from '../../git/checkout.ts';
import { git } from '../../git/git.ts';
import { readRef } from '../../git/refs.ts';
import { oneLine } from '../../text/plain.ts';
import { isBranchName } from '../branch-name.ts';
import { type Keeper, receiptOf } from './receipt.ts';

/** A card's branch, as it is in the repository. */
export interface Work {
  branch: string;
  /** Undefined when the branch is gone. */
  tip: string | undefined;
  /** The commit that was handed over, if the repository has it. */
  head: string | undefined;
}

/** Fills in the commit that was handed over, which an older board keeps only in the report. */
export async function withHead(keeper: Keeper, card: Card): Promise<Card> {
  if (card.headSha) return card;
  const commits = (await handOverReport(keeper.board, card))?.commits ?? [];
  const isWhole = commits.length > 0 && commits.length < MAX_COMMITS;
  return { ...card, headSha: isWhole ? commits.at(-1)?.sha : receiptOf(keeper, card.ideaId).read()?.tip };
}

export async function handOverReport(board: Board, { ideaId }: Card): Promise<StoredReport | undefined> {
  return (await board.reports(ideaId, 50)).find(({ kind, outcome }) => kind !== 'review' && outcome === 'done');
}

/** Anyone with access to the board can write a card's branch and commit, so both are checked before git sees them. */
export async function workOf(
  { key, branchName: branch, headSha = '' }: Pick<Card, 'key' | 'branchName' | 'headSha'>,
  repository: Repository,
  base: Base,
): Promise<Work> {
  if (!branch) throw new UserError(`Task ${key} has no branch: no work was handed over. See: vp board show ${key}`);
  if (!isBranchName(branch)) {
    throw new UserError(`Task ${key} names "${oneLine(branch)}" as its branch, which git does not accept as one.`);
  }
  if (`refs/heads/${branch}` === base.ref) {
    throw new UserError(`The branch of ${key}, ${branch}, is also the base. Name another with --base.`);
  }
  const [tip, head] = await Promise.all([
    readRef(repository, `refs/heads/${branch}`),
    /^[0-9a-f]{4,64}$/i.test(headSha)
      ? git(['rev-parse', '--verify', '-q', `${headSha}^{commit}`], repository).catch(() => undefined)
      : undefined,
  ]);
  return { branch, tip, head };
}

export function missingBranch(key: string, branch: string, { root }: Repository): UserError {
  return new UserError(
    `The branch ${branch} of ${key} is not in ${root}. Fetch it, or name its repository with --repo.`,
  );
}

export function awaitsReview({ column }: Card): boolean {
  return column === 'review' || column === 'pr_ready';
}
