import type { Board } from '../board/board.ts';
import type { Card } from '../board/records.ts';
import { isAllowed, notAllowedMessage } from '../config/allowed-dirs.ts';
import { expandPath, findPaths } from '../config/paths.ts';
import { UserError } from '../errors.ts';
import { type Base, findBase } from '../git/base.ts';
import { findRepository, type Repository } from '../git/checkout.ts';
import { COPIES } from '../git/clone.ts';
import { forkPoint, type Range } from '../git/diff.ts';
import type { Store } from '../store/store.ts';
import { landingOf, type Receipt, receiptOf } from '../worker/landing/receipt.ts';
import { missingBranch, type Work, withHead, workOf } from '../worker/landing/work-of.ts';
import { isClone } from './clones.ts';

/** What a command that looks at handed-over work has at hand. */
export interface Desk {
  board: Board;
  store: Store;
  /** The checkout that holds the current folder. */
  root: string | undefined;
  flags: { repo?: string; base?: string };
}

export interface Whereabouts {
  repository: Repository;
  base: Base;
  receipt: Receipt | undefined;
}

export interface Changes extends Whereabouts, Work {
  range: Range;
}

/** Where a card was worked: as the flags say, else as remembered, else as the board says. */
export async function locate(desk: Desk, card: Card): Promise<Whereabouts> {
  const { board, flags, root } = desk;
  const receipt = receiptOf(desk, card.ideaId).read();
  const known = flags.repo ?? receipt?.repository;
  const named = known ? undefined : ((await board.task(card.ideaId)).repositoryLocalPath ?? card.repositoryLocalPath);
  const given = known ?? named ?? root;
  if (!given) throw new UserError(`Task ${card.key} names no repository. Run this in its checkout, or pass --repo.`);
  const path = expandPath(given);
  if (named && path !== root && !isAllowed(findPaths(), path)) {
    throw new UserError(`${notAllowedMessage(path)} Or name the repository of ${card.key} with --repo.`);
  }
  const repository = await findRepository(path);
  if (!repository) throw new UserError(`${path} is not a git repository. Name that of ${card.key} with --repo.`);
  return { repository, receipt, base: await findBase(repository, flags.base ?? receipt?.base) };
}

/** The same, except that a clone has no base to land on, so what was worked in one lands in the person's checkout. */
export async function locateLanding(desk: Desk, card: Card): Promise<Whereabouts> {
  const receipt = receiptOf(desk, card.ideaId).read();
  const paths = findPaths();
  if (!receipt || !isClone(paths, receipt.repository)) return locate(desk, card);
  const { repo = desk.root, base = plainBase(receipt) } = desk.flags;
  if (!repo || isClone(paths, expandPath(repo))) throw needsCheckout(card, receipt);
  return locate({ ...desk, flags: { repo, base } }, card);
}

/** What a card's branch adds to its base, or added when it landed. */
export async function changesOf(desk: Desk, card: Card): Promise<Changes> {
  const place = await locate(desk, card);
  const { repository, base } = place;
  // A card that failed has a branch too, which only its reports name.
  const branchName =
    card.branchName ?? (await desk.board.reports(card.ideaId)).find((report) => report.branchName)?.branchName;
  const work = await workOf({ ...(await withHead(desk, card)), branchName }, repository, base);
  const landed = card.column === 'done' ? landingOf(desk, card.ideaId).read() : undefined;
  const to = landed?.tip ?? work.tip;
  if (!to) throw missingBranch(card.key, work.branch, repository);
  const from = await forkPoint(repository, landed ? { name: base.name, commit: landed.onto } : base, to);
  return { ...place, ...work, range: { from, to } };
}

export function needsCheckout({ key }: Card, receipt: Receipt): UserError {
  const { branch } = receipt;
  const onto = plainBase(receipt);
  return new UserError(
    `This worker has only its own clone, and does not merge into the remote's ${onto}. Merge ${branch} there and move ` +
      `the card to Done. Or run this in a checkout, and then push: git fetch origin ${branch}:${branch} && ` +
      `vp board accept ${key} --repo . --base ${onto}`,
  );
}

/** A clone's base is its copy of the remote's branch. */
function plainBase({ base }: Receipt): string {
  return base.replace(`${COPIES}/`, '');
}
