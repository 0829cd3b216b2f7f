import { randomUUID } from 'node:crypto';
import type { Usage } from '../agents/agent.ts';
import type { Claim } from '../board/board.ts';
import type { Report, Review, Task } from '../board/records.ts';
import type { Store } from '../store/store.ts';
import type { Disposition } from './events.ts';
import type { Outcome } from './outcome.ts';

/** One attempt, from its claim until the board has its ending and its report. It outlives the worker. */
export interface Entry {
  id: string;
  task: Pick<Task, 'id' | 'key' | 'title'>;
  repository: string | undefined;
  branch: string;
  /** The board's own time for the claim, which tells it from a later one. */
  claimedAt: string | undefined;
  /** Set when the claim is a review. */
  review?: Pick<Review, 'id' | 'headSha'>;
  startedAt: string;
  /** The one that works it, which may be the fallback. */
  agent: string;
  /** Over all its turns so far. */
  usage?: Usage;
  /** From the moment the attempt is over. The entry is then a letter in the outbox. */
  ending?: Ending;
}

export interface Ending {
  outcome: Outcome;
  facts: Facts;
  finishedAt: string;
  /** Once the claim has ended: where that left the card. */
  left?: { disposition: Disposition; counted: boolean };
  /** The report may have reached the board. */
  reportSent?: boolean;
}

/** What an attempt learns on its way, for its report. */
export interface Facts
  extends Pick<Report, 'summary' | 'commits' | 'verifyCommand' | 'verifyExitCode' | 'verifyOutput'> {
  notes: string[];
  /** Notes on the branch as it now stands. */
  shape?: string[];
  /** The branch's last commit, once there is a branch. */
  tip?: string;
}

export function noFacts(): Facts {
  return { summary: '', commits: [], notes: [] };
}

export function newEntry(claim: Claim, place: Pick<Entry, 'repository' | 'branch' | 'agent'>): Entry {
  const { id, key, title } = claim.task;
  const review = claim.review && { id: claim.review.id, headSha: claim.review.headSha };
  const times = { claimedAt: claimTime(claim), startedAt: new Date().toISOString() };
  return { id: randomUUID(), task: { id, key, title }, review, ...place, ...times };
}

export function claimTime({ card, review }: Claim): string | undefined {
  return review?.createdAt ?? card.claimedAt;
}

export function writeEntry(store: Store, seat: string, entry: Entry): void {
  store.run('REPLACE INTO attempts VALUES (?, ?, ?)', entry.id, seat, JSON.stringify(entry));
}

export function readEntries(store: Store, seat: string): Entry[] {
  const rows = store.all<{ entry: string }>('SELECT entry FROM attempts WHERE seat = ? ORDER BY rowid', seat);
  return rows.map(({ entry }) => JSON.parse(entry) as Entry);
}

export function seatsInJournal(store: Store): string[] {
  return store.all<{ seat: string }>('SELECT DISTINCT seat FROM attempts').map(({ seat }) => seat);
}

export function closeEntry(store: Store, { id }: Entry): void {
  store.run('DELETE FROM attempts WHERE id = ?', id);
}
