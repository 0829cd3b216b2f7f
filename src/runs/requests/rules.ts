import { randomBytes } from 'node:crypto';
import { BoardError } from '../../board/board.ts';
import { timestamp } from '../../board/embedded/rows.ts';
import type { PermissionRule } from '../../board/requests.ts';
import type { SqlValue, Store } from '../../store/store.ts';
import { covers, type Grant } from './coverage.ts';
import { closeRequest, type StoredRequest } from './records.ts';

export type StoredRule = PermissionRule & { board: string };

export function addRule(store: Store, { board, project }: StoredRequest, grant: Grant, by: string): void {
  const sql = `INSERT INTO permission_rules (id, board, project, tool, pattern, wildcard, createdBy, createdAt)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`;
  const id = randomBytes(5).toString('hex');
  store.run(sql, id, board, project, grant.tool, grant.pattern, Number(grant.wildcard), by, timestamp());
}

export function listRules(store: Store): StoredRule[] {
  return select(store, '1 ORDER BY project, rowid');
}

export function ruleFor(
  store: Store,
  { board, project, tool = '', text }: Pick<StoredRequest, 'board' | 'project' | 'tool' | 'text'>,
): StoredRule | undefined {
  return select(store, 'board = ? AND project = ? AND tool = ?', board, project, tool).find((rule) =>
    covers(rule, tool, text),
  );
}

/** Allows a waiting request that a stored rule covers. */
export function applyRules(store: Store, request: StoredRequest): void {
  const rule = request.kind === 'permission' && request.status === 'waiting' && ruleFor(store, request);
  if (rule) closeRequest(store, request.id, { status: 'allowed', lasting: 'once', closedBy: `rule ${rule.id}` });
}

/** Removes the one among `rules` whose id starts so. */
export function removeRule(store: Store, rules: StoredRule[], reference: string): StoredRule {
  const [rule, other] = rules.filter(({ id }) => id.startsWith(reference.toLowerCase()));
  if (other) throw new BoardError('conflict', `Several rules start with "${reference}". Give more of the id.`);
  if (!rule) throw new BoardError('not-found', `There is no rule "${reference}". \`vp inbox rules\` shows them.`);
  store.run('DELETE FROM permission_rules WHERE id = ?', rule.id);
  return rule;
}

function select(store: Store, where: string, ...values: SqlValue[]): StoredRule[] {
  return store
    .all<StoredRule>(`SELECT * FROM permission_rules WHERE ${where}`, ...values)
    .map((rule) => ({ ...rule, wildcard: Boolean(rule.wildcard) }));
}
