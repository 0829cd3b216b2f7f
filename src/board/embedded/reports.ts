import { randomUUID } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import { cutEnd, cutMiddle } from '../clean.ts';
import type { Card, Report, StoredReport } from '../records.ts';
import { insert, timestamp } from './rows.ts';

export function addReport(store: Store, card: Card, report: Report): StoredReport {
  const verifyOutput = report.verifyOutput && cutMiddle(report.verifyOutput, 2000, 14_000);
  const json = JSON.stringify({
    ...report,
    kind: report.kind ?? 'implement',
    summary: cutEnd(report.summary, 20_000),
    failureReason: report.failureReason && cutEnd(report.failureReason, 4000),
    verifyOutput,
    verifyOutputTruncated: verifyOutput !== report.verifyOutput,
  });
  insert(store, 'reports', { id: randomUUID(), taskId: card.ideaId, createdAt: timestamp(), report: json });
  return readReports(store, card, 1)[0] as StoredReport;
}

export function readReports(store: Store, card: Card, limit: number): StoredReport[] {
  const sql = 'SELECT id, createdAt, report FROM reports WHERE taskId = ? ORDER BY position DESC LIMIT ?';
  return store
    .all<{ id: string; createdAt: string; report: string }>(sql, card.ideaId, limit)
    .map(({ id, createdAt, report }) => ({ id, ...JSON.parse(report), createdAt }));
}
