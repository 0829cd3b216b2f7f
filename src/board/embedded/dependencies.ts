// Keeps each task's wave and its count of unfinished dependencies, so that a claim never walks the graph.
import type { Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';
import { insert } from './rows.ts';
import { type CardRow, readCard } from './tasks.ts';

const OVER_DEPENDENCIES = 'FROM dependencies JOIN tasks other ON other.id = dependsOn WHERE taskId = tasks.id';
const WAVE = `(SELECT coalesce(max(other.wave) + 1, 0) ${OVER_DEPENDENCIES})`;
const UNFINISHED = `(SELECT count(*) ${OVER_DEPENDENCIES} AND NOT other.finished)`;

export function setDependencies(store: Store, card: CardRow, references: string[]): void {
  const downstream = selfAndDownstream(store, card.ideaId);
  const ids = new Set(references.map((reference) => checked(card, readCard(store, reference), downstream)));
  store.run('DELETE FROM dependencies WHERE taskId = ?', card.ideaId);
  for (const [position, dependsOn] of [...ids].entries()) {
    insert(store, 'dependencies', { taskId: card.ideaId, dependsOn, position });
  }
  store.run(`UPDATE tasks SET unfinished = ${UNFINISHED} WHERE id = ?`, card.ideaId);
  for (const id of downstream) store.run(`UPDATE tasks SET wave = ${WAVE} WHERE id = ? AND wave != ${WAVE}`, id);
}

/** For a card that entered or left Done. */
export function recountDependents(store: Store, card: CardRow): void {
  const dependents = 'SELECT taskId FROM dependencies WHERE dependsOn = ?';
  store.run(`UPDATE tasks SET unfinished = ${UNFINISHED} WHERE id IN (${dependents})`, card.ideaId);
}

/** In order of wave, so each task comes after those it depends on. */
function selfAndDownstream(store: Store, id: string): Set<string> {
  const sql = `
    WITH RECURSIVE below(id) AS (SELECT ? UNION SELECT taskId FROM below JOIN dependencies ON dependsOn = below.id)
    SELECT id FROM below JOIN tasks USING (id) ORDER BY wave`;
  return new Set(store.all<{ id: string }>(sql, id).map((row) => row.id));
}

function checked(card: CardRow, other: CardRow, downstream: Set<string>): string {
  if (other.id === card.id) throw new BoardError('invalid', `Task ${card.key} cannot depend on itself.`);
  if (other.projectId !== card.projectId) {
    throw new BoardError('invalid', `Task ${other.key} is in another project, so it cannot be a dependency.`);
  }
  if (downstream.has(other.ideaId)) {
    const message = `Task ${other.key} already waits for ${card.key}, so depending on it would make a cycle.`;
    throw new BoardError('conflict', message);
  }
  return other.ideaId;
}
