import { createHash } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import { digest } from '../../text/digest.ts';
import { oneLine } from '../../text/plain.ts';
import { BoardError } from '../board.ts';
import {
  checksumOf,
  type Handoff,
  type HandoffFields,
  type Handoffs,
  PART_BYTES,
  partNumbers,
  partOf,
} from '../handoffs.ts';
import { timestamp, withoutNulls } from './rows.ts';

const MOST_WAITING = 50;
const MOST_RECEIVED = 50;
const DAY_SECONDS = 86_400;

export function embeddedHandoffs(store: Store, projectId: string): Handoffs {
  const find = (id: string): Handoff => readHandoff(store, id, [projectId]);
  return {
    list: async () => listHandoffs(store, [projectId]),
    store: async (fields, patch) =>
      store.transaction(() => {
        const handoff = beginHandoff(store, projectId, { ...fields, bytes: patch.length, sha256: checksumOf(patch) });
        for (const number of partNumbers(patch.length)) putPart(store, handoff, number, partOf(patch, number));
        return sealHandoff(store, handoff);
      }),
    read: async (handoff) =>
      Buffer.concat(
        partNumbers(handoff.bytes).map((number) => Buffer.from(readPart(store, handoff, number), 'base64')),
      ),
    markReceived: async (id, machine) => void markReceived(store, find(id), machine),
    remove: async (id) => removeHandoff(store, find(id)),
  };
}

export function listHandoffs(store: Store, projectIds: string[]): Handoff[] {
  const sql = `SELECT * FROM handoffs WHERE storedAt NOT NULL AND projectId IN (SELECT value FROM json_each(?))
    ORDER BY storedAt DESC, rowid DESC`;
  return store.all<Handoff>(sql, JSON.stringify(projectIds)).map(withoutNulls);
}

export function readHandoff(store: Store, id: string, projectIds: string[]): Handoff {
  const found = store.get<Handoff>('SELECT * FROM handoffs WHERE id = ?', id);
  if (found && projectIds.includes(found.projectId)) return withoutNulls(found);
  throw new BoardError('not-found', `There is no hand-off "${oneLine(id)}".`);
}

/** Its id follows from its contents, so a sender that tries again finds its own. */
export function beginHandoff(
  store: Store,
  projectId: string,
  fields: HandoffFields & Pick<Handoff, 'bytes' | 'sha256'>,
): Handoff {
  const { branch, head, tree, files, machine, bytes, sha256 } = fields;
  const id = digest(projectId, branch, head, tree, bytes, sha256).slice(0, 12);
  expire(store, projectId);
  const sql = 'SELECT count(*) AS waiting FROM handoffs WHERE projectId = ? AND receivedAt IS NULL AND id != ?';
  if ((store.get<{ waiting: number }>(sql, projectId, id)?.waiting ?? 0) >= MOST_WAITING) {
    throw new BoardError(
      'conflict',
      `${MOST_WAITING} hand-offs wait in this project. Receive or remove some: vp workspace handoffs`,
    );
  }
  store.run(
    `INSERT INTO handoffs (id, projectId, branch, head, tree, files, machine, bytes, sha256, createdAt)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET machine = excluded.machine, createdAt = excluded.createdAt`,
    ...[id, projectId, branch, head, tree, files, machine, bytes, sha256, timestamp()],
  );
  return readHandoff(store, id, [projectId]);
}

/** `data` is base64. A stored patch never changes. */
export function putPart(store: Store, { id, bytes, storedAt }: Handoff, number: number, data: string): void {
  const expected = Math.min(PART_BYTES, bytes - number * PART_BYTES);
  if (expected <= 0 || Buffer.from(data, 'base64').length !== expected) {
    throw new BoardError('invalid', `Part ${number} of hand-off ${id} must have ${Math.max(expected, 0)} bytes.`);
  }
  if (!storedAt) store.run('REPLACE INTO handoff_parts VALUES (?, ?, ?)', id, number, data);
}

export function readPart(store: Store, { id }: Handoff, number: number): string {
  const part = store.get<{ data: string }>(
    'SELECT data FROM handoff_parts WHERE handoffId = ? AND number = ?',
    id,
    number,
  );
  if (part) return part.data;
  throw new BoardError('not-found', `Hand-off ${id} has no part ${number}.`);
}

/** Reads the parts back, and lists the hand-off as waiting if they match the checksum. */
export function sealHandoff(store: Store, handoff: Handoff): Handoff {
  const { id, projectId, bytes, sha256 } = handoff;
  const hash = createHash('sha256');
  for (const number of partNumbers(bytes)) hash.update(readPart(store, handoff, number), 'base64');
  if (hash.digest('hex') !== sha256)
    throw new BoardError('conflict', `Hand-off ${id} does not match its checksum. Send it again.`);
  store.run('UPDATE handoffs SET storedAt = ?, receivedAt = NULL, receivedBy = NULL WHERE id = ?', timestamp(), id);
  return readHandoff(store, id, [projectId]);
}

export function markReceived(store: Store, { id, projectId, storedAt }: Handoff, machine: string): Handoff {
  if (!storedAt) throw new BoardError('conflict', `Hand-off ${id} is not stored in full yet.`);
  store.run('UPDATE handoffs SET receivedAt = ?, receivedBy = ? WHERE id = ?', timestamp(), machine, id);
  return readHandoff(store, id, [projectId]);
}

export function removeHandoff(store: Store, { id }: Handoff): void {
  store.run('DELETE FROM handoffs WHERE id = ?', id);
}

/** One that waits never expires. */
function expire(store: Store, projectId: string): void {
  store.run(
    `DELETE FROM handoffs WHERE projectId = ?1 AND (storedAt IS NULL AND createdAt < ?2 OR receivedAt < ?3 OR id IN
      (SELECT id FROM handoffs WHERE projectId = ?1 AND receivedAt NOT NULL ORDER BY receivedAt DESC LIMIT -1 OFFSET ?4))`,
    ...[projectId, timestamp(-DAY_SECONDS), timestamp(-30 * DAY_SECONDS), MOST_RECEIVED],
  );
}
