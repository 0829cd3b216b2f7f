import { type Board, isBoardError } from '../board/board.ts';
import { isHalfAdded } from '../board/plans/import.ts';
import type { Task } from '../board/records.ts';
import { messageOf } from '../errors.ts';
import type { Store } from '../store/store.ts';
import { countFailure, countSuccess, notify } from './failures.ts';
import type { PendingCard } from './fire.ts';
import { closeFiring, type Firing, pruneFirings, recordSkip } from './firings.ts';
import type { Trigger } from './trigger.ts';
import { rearm } from './watches.ts';

/** Takes a firing's card to the board, once, however often this is cut short. It rejects when it must be tried again. */
export async function deliverCard(store: Store, board: Board, trigger: Trigger, firing: Firing): Promise<void> {
  const row = store.get<{ outbox: string }>('SELECT outbox FROM firings WHERE id = ?', firing.id);
  if (!row) return;
  const pending = JSON.parse(row.outbox) as PendingCard;
  if (!pending.begun && trigger.openCard && (await isOpen(board, trigger.openCard))) {
    return store.transaction(() => {
      store.run('DELETE FROM firings WHERE id = ?', firing.id);
      recordSkip(store, trigger.id, firing, `${trigger.openCard} is still open.`);
    });
  }
  store.run('UPDATE firings SET outbox = ? WHERE id = ?', JSON.stringify({ ...pending, begun: true }), firing.id);
  const result = await addOnce(board, trigger, pending).catch((error: unknown) => {
    if (isBoardError(error, 'invalid')) return messageOf(error);
    throw error;
  });
  store.transaction(() => {
    if (typeof result === 'string') {
      closeFiring(store, firing.id, { status: 'failed', detail: result });
      countFailure(store, trigger, `The board refused its card: ${result}`);
    } else {
      closeFiring(store, firing.id, { status: 'planned', card: result.key });
      store.run('UPDATE triggers SET openCard = ? WHERE id = ?', result.key, trigger.id);
      if (firing.cause !== 'failure') countSuccess(store, trigger);
    }
    pruneFirings(store, trigger.id);
    rearm(store, trigger.id);
  });
}

/** Records why a card is still on its way. `tell` leaves a notice too, once for each card. */
export function noteDelay(store: Store, trigger: Trigger, firing: Firing, problem: string, tell: boolean): void {
  store.transaction(() => {
    store.run('UPDATE firings SET detail = ? WHERE id = ?', problem, firing.id);
    const sql = "UPDATE firings SET outbox = json_set(outbox, '$.told', 1) WHERE id = ? AND outbox ->> 'told' ISNULL";
    if (tell && store.run(sql, firing.id) > 0)
      notify(store, trigger, `cannot plan its card, and keeps trying. ${problem}`);
  });
}

/** A watch is armed again once its card is closed, so the events of the meantime wait with its waiter. */
export async function rearmIfClosed(store: Store, board: Board, { id, openCard }: Trigger): Promise<void> {
  if (!openCard || (await isOpen(board, openCard))) return;
  store.transaction(() => {
    store.run('UPDATE triggers SET openCard = NULL WHERE id = ? AND openCard = ?', id, openCard);
    rearm(store, id);
  });
}

async function addOnce(board: Board, { scope, maker }: Trigger, { fields, mark, begun }: PendingCard): Promise<Task> {
  // What an agent plans waits for a person. In Planned it would start work outside the caps on delegation.
  const column = maker ? 'ready' : 'planned';
  const added = begun && (await board.tasks(scope.project)).find(({ details }) => details.includes(mark));
  if (!added) return board.add(scope.project, fields, column);
  if (await isHalfAdded(board, added, column)) await board.place?.(added, undefined, column);
  return added;
}

async function isOpen(board: Board, key: string): Promise<boolean> {
  try {
    return (await board.card(key)).column !== 'done';
  } catch (error) {
    if (isBoardError(error, 'not-found')) return false;
    throw error;
  }
}
