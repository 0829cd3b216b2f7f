// Keeps each task's wave and its count of unfinished dependencies, so that a claim never walks the graph.
import type { Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';
import { insert } from './rows.ts';
import { type CardRow, readCard } from './tasks.ts';

const OVER_DEPENDENCIES = 'FROM dependencies JOIN tasks other ON other.id = dependsOn WHERE taskId = tasks.id';
const WAVE = `(SELECT coalesce(max(other.wave) + 1, 0) ${OVER_DEPENDENCIES})`;
const UPDATE_WAVE = `UPDATE tasks SET wave = ${WAVE} WHERE id = ? AND wave != ${WAVE}`;
const UNFINISHED = `(SELECT count(*) ${OVER_DEPENDENCIES} AND NOT other.finished)`;

/** Must run in a transaction, since a cycle is noticed only once it is written. */
export function setDependencies(store: Store, card: CardRow, references: string[]): void {
  const others = references.map((reference) => checked(card, readCard(store, reference)));
  store.run('DELETE FROM dependencies WHERE taskId = ?', card.ideaId);
  for (const [position, dependsOn] of [...new Set(others.map(({ ideaId }) => ideaId))].entries()) {
    insert(store, 'dependencies', { taskId: card.ideaId, dependsOn, position });
  }
  store.run(`UPDATE tasks SET unfinished = ${UNFINISHED} WHERE id = ?`, card.ideaId);
  // A cycle would raise the task's wave. While that stays, there is none, and nothing downstream moves.
  if (!updateWave(store, card.ideaId)) return;
  const below = downstream(store, card.ideaId);
  const waiting = others.find(({ ideaId }) => below.has(ideaId));
  if (waiting) {
    const message = `Task ${waiting.key} already waits for ${card.key}, so depending on it would make a cycle.`;
    throw new BoardError('conflict', message);
  }
  for (const id of below) updateWave(store, id);
}

/** For a card that entered or left Done, or a task that was denied or no longer is. */
export function recountDependents(store: Store, card: CardRow): void {
  const dependents = 'SELECT taskId FROM dependencies WHERE dependsOn = ?';
  store.run(`UPDATE tasks SET unfinished = ${UNFINISHED} WHERE id IN (${dependents})`, card.ideaId);
}

function updateWave(store: Store, id: string): boolean {
  return store.run(UPDATE_WAVE, id) > 0;
}

/** In order of wave, so each task comes after those it depends on. */
function downstream(store: Store, id: string): Set<string> {
  const sql = `
    WITH RECURSIVE below(id) AS (SELECT ?1 UNION SELECT taskId FROM below JOIN dependencies ON dependsOn = below.id)
    SELECT id FROM below JOIN tasks USING (id) WHERE id != ?1 ORDER BY wave`;
  return new Set(store.all<{ id: string }>(sql, id).map((row) => row.id));
}

function checked(card: CardRow, other: CardRow): CardRow {
  if (other.ideaId === card.ideaId) throw new BoardError('invalid', `Task ${card.key} cannot depend on itself.`);
  if (other.projectId === card.projectId) return other;
  throw new BoardError('invalid', `Task ${other.key} is in another project, so it cannot be a dependency.`);
}
