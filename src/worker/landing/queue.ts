// The cards that `--land` has yet to land. The list is stored, so that it outlives the worker.
import { isBoardError } from '../../board/board.ts';
import { messageOf } from '../../errors.ts';
import { settleOrphans } from '../../runs/records.ts';
import { type Memory, memory } from '../../store/memory.ts';
import { ring } from '../../store/owners.ts';
import type { Entry } from '../journal.ts';
import type { Outcome } from '../outcome.ts';
import { persist } from '../patience.ts';
import type { Shift } from '../shift.ts';
import { withTimeLimit } from '../time-limit.ts';
import type { Crew } from '../work-card.ts';
import { interruption, Refusal } from './landing.ts';
import { amendReceipt, type Receipt, receiptOf } from './receipt.ts';
import { awaitsReview } from './work-of.ts';

interface Waiting {
  task: Entry['task'];
  tip: string;
  seat: string;
  owner: string;
}

/** Before the hand-over, so that no crash can come between the two. */
export function enqueue(shift: Shift, task: Entry['task'], tip: string): void {
  const mine = { task, tip, seat: shift.seat, owner: shift.owner.id };
  change(shift, (all) => [...all.filter((other) => other.task.id !== task.id), mine]);
}

/** Lands what this worker has handed over, and what dead workers of the project left. */
export async function landWaiting(shift: Shift, crew: Crew): Promise<void> {
  const { stop } = crew.patience;
  for (const waiting of shift.options.land ? (queueOf(shift).read() ?? []) : []) {
    const { task, tip, seat, owner } = waiting;
    const isIt = (other: Waiting): boolean => other.task.id === task.id && other.tip === tip;
    if (stop.aborted || (seat !== shift.seat && (await ring(shift.store, owner)))) continue;
    // Its worker may have landed it and left since the list was read.
    if (!queueOf(shift).read()?.some(isIt)) continue;
    const receipt = receiptOf(shift, task.id).read();
    const settled =
      receipt?.tip !== tip ||
      (await withTimeLimit(stop, shift.options.timeoutMs, (signal) => settle(shift, crew, task, receipt, signal)));
    if (settled) change(shift, (all) => all.filter((other) => !isIt(other)));
  }
}

/** False leaves the card on the list, for a later try. */
async function settle(
  shift: Shift,
  crew: Crew,
  task: Entry['task'],
  receipt: Receipt,
  signal: AbortSignal,
): Promise<boolean> {
  const { options, emit } = shift;
  const { patience, presence } = crew;
  try {
    const card = await persist(patience, () => shift.board.card(task.id));
    // Its hand-over may still be in the journal. One that is Done may have a branch left to tidy.
    if (!awaitsReview(card) && card.column !== 'done') return false;
    if (card.branchName !== receipt.branch || (card.headSha ?? receipt.tip) !== receipt.tip) return true;
    const site = await shift.sites.open(receipt.repository, signal);
    const { base } = site.worktrees.settings;
    if (base.ref !== receipt.base) return !awaitsReview(card);
    await settleOrphans(shift.store);
    presence.rest('idle', `Landing ${task.key} on ${base.name}`);
    emit({ type: 'landing', task: task.key, base: base.name });
    const { land } = await import('./land.ts');
    emit(await land({ shift, site, task, unattended: true, keepWorktree: options.keepWorktree, patience, signal }));
    return true;
  } catch (thrown) {
    if (isBoardError(thrown, 'not-found')) return true;
    const error = signal.aborted ? interruption(signal.reason as Outcome) : thrown;
    const reason = messageOf(error);
    amendReceipt(shift, task.id, { held: reason });
    emit({ type: 'not-landed', task: task.key, reason });
    return error instanceof Refusal;
  }
}

function queueOf({ store, board, project }: Shift): Memory<Waiting[]> {
  return memory(store, 'to-land', board.id, project.id);
}

function change(shift: Shift, edit: (all: Waiting[]) => Waiting[]): void {
  const queue = queueOf(shift);
  shift.store.transaction(() => queue.write(edit(queue.read() ?? [])));
}
