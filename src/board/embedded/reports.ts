import { randomUUID } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';
import { cutEnd, cutMiddle } from '../clean.ts';
import type { Card, Report, StoredReport } from '../records.ts';
import { insert, timestamp } from './rows.ts';

export function addReport(store: Store, card: Card, report: Report & { workerId?: string }): StoredReport {
  const verifyOutput = report.verifyOutput && cutMiddle(report.verifyOutput, 2000, 14_000);
  const json = JSON.stringify({
    ...report,
    kind: report.kind ?? 'implement',
    summary: cutEnd(report.summary, 20_000),
    failureReason: report.failureReason && cutEnd(report.failureReason, 4000),
    feedback: report.feedback && cutEnd(report.feedback, 20_000),
    verifyOutput,
    verifyOutputTruncated: verifyOutput !== report.verifyOutput,
  });
  insert(store, 'reports', { id: randomUUID(), taskId: card.ideaId, createdAt: timestamp(), report: json });
  return readReports(store, card, 1)[0] as StoredReport;
}

/** Newest first. `before` is the id of a report. A worker that has left is no longer named by its id. */
export function readReports(store: Store, card: Card, limit: number, before?: string): StoredReport[] {
  const sql = `SELECT id, createdAt,
      iif(report ->> 'workerId' IN (SELECT id FROM workers), report, json_remove(report, '$.workerId')) AS report
    FROM reports WHERE taskId = ? AND position < ? ORDER BY position DESC LIMIT ?`;
  const end = before === undefined ? Number.MAX_SAFE_INTEGER : positionOf(store, card, before);
  return store
    .all<{ id: string; createdAt: string; report: string }>(sql, card.ideaId, end, limit)
    .map(({ id, createdAt, report }) => ({ id, ideaId: card.ideaId, ...JSON.parse(report), createdAt }));
}

function positionOf(store: Store, card: Card, id: string): number {
  const row = store.get<{ position: number }>(
    'SELECT position FROM reports WHERE taskId = ? AND id = ?',
    card.ideaId,
    id,
  );
  if (row) return row.position;
  throw new BoardError('invalid', `"${id}" is not a run of task ${card.key}.`);
}
