import { UserError } from '../errors.ts';
import type { Scope } from '../runs/scope.ts';
import type { SqlValue, Store } from '../store/store.ts';
import { type Definition, iso, type Trigger, type TriggerKind } from './trigger.ts';

type Row = Omit<Trigger, keyof Definition | 'scope'> & Scope & { definition: string };

const FIELDS = `id, kind, name, board, project, repository, definition, state, reason, revision, nextAt, expiresAt,
  deliveries, streak, openCard, waiterRunId, createdAt`;

/** For a query on `triggers`: its last firing's run has not ended, or its card has not reached the board. */
export const IN_FLIGHT = `EXISTS (SELECT 1 FROM firings
  WHERE triggerId = triggers.id AND status IN ('started', 'planning'))`;

/** For a query whose first two values are `scopeValues`. */
export const IN_SCOPE = '(?1 IS NULL OR (board = ?1 AND project = ?2))';

export function scopeValues(scope: Scope | undefined): SqlValue[] {
  return [scope?.board ?? null, scope?.project ?? null];
}

/** `clause` is what follows WHERE. */
export function selectTriggers(store: Store, clause: string, ...values: SqlValue[]): Trigger[] {
  const rows = store.all<Row>(`SELECT ${FIELDS} FROM triggers WHERE ${clause}`, ...values);
  return rows.map(({ board, project, repository, definition, ...row }) => ({
    ...row,
    scope: { board, project, repository },
    ...definitionOf(JSON.parse(definition) ?? {}),
  }));
}

export function readTrigger(store: Store, id: string): Trigger | undefined {
  return selectTriggers(store, 'id = ?', id)[0];
}

/** Oldest first. */
export function listTriggers(store: Store, kind: TriggerKind, scope: Scope | undefined, finished: boolean): Trigger[] {
  const clause = `${IN_SCOPE} AND kind = ?3 AND (?4 OR state != 'finished') ORDER BY rowid`;
  return selectTriggers(store, clause, ...scopeValues(scope), kind, Number(finished));
}

/** By its name, or the start of its id. A finished one is meant only when no other fits. */
export function findTrigger(store: Store, kind: TriggerKind, reference: string, scope: Scope | undefined): Trigger {
  const given = reference.trim();
  const clause = `${IN_SCOPE} AND kind = ?3 AND (name = ?4 OR (?4 != '' AND instr(id, lower(?4)) = 1))
    ORDER BY id = ?4 DESC, state = 'finished', name = ?4 DESC, rowid DESC LIMIT 2`;
  const [found, other] = selectTriggers(store, clause, ...scopeValues(scope), kind, given);
  if (!found) throw new UserError(`There is no ${kind} "${reference}". \`vp ${kind} list --all\` shows them.`);
  const rank = ({ id, name, state }: Trigger): string => [id === given, name === given, state === 'finished'].join();
  if (!other || rank(found) !== rank(other)) return found;
  throw new UserError(`"${reference}" fits ${found.id} and ${other.id}. Give the whole id of one.`);
}

export function insertTrigger(
  store: Store,
  trigger: Pick<Trigger, 'id' | 'kind' | 'name' | 'scope'> & Definition,
): void {
  const { id, kind, name, scope } = trigger;
  const sql = `INSERT INTO triggers (id, kind, name, board, project, repository, definition, plannedAt, createdAt)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?8, ?8)`;
  const definition = JSON.stringify(definitionOf(trigger));
  store.run(sql, id, kind, name, scope.board, scope.project, scope.repository, definition, iso(Date.now()));
}

export function saveDefinition(store: Store, trigger: Trigger): void {
  const { id, name, scope } = trigger;
  const sql = 'UPDATE triggers SET name = ?, board = ?, project = ?, repository = ?, definition = ? WHERE id = ?';
  store.run(sql, name, scope.board, scope.project, scope.repository, JSON.stringify(definitionOf(trigger)), id);
}

export function setNext(store: Store, id: string, ms: number | null): void {
  const sql = 'UPDATE triggers SET nextAt = ?, plannedAt = ? WHERE id = ?';
  store.run(sql, ms === null ? null : iso(ms), iso(Date.now()), id);
}

/** Leaves it with no next time. */
export function setState(store: Store, id: string, state: Trigger['state'], reason: string | null): void {
  const sql = `UPDATE triggers SET state = ?, reason = ?, revision = revision + 1, nextAt = NULL, plannedAt = ?,
    recentEvents = '[]' WHERE id = ?`;
  store.run(sql, state, reason, iso(Date.now()), id);
}

function definitionOf({ timing, waiting, command, action, launch, maker }: Definition): Definition {
  return { timing, waiting, command, action, launch, maker };
}
