import type { Store } from '../../store/store.ts';
import type { ClaimRequest } from '../board.ts';
import type { Project } from '../records.ts';
import { fold } from '../rules.ts';
import { type CardRow, matchCards, readCard } from './tasks.ts';

const FIRST_OFFER = `
  SELECT wave, taskNumber FROM offers o
  WHERE projectId = ? AND label = ? AND readiness = ? AND taskNumber NOT IN (SELECT value FROM json_each(?))`;
const WITH_LABEL = `
  AND EXISTS (SELECT 1 FROM offers WHERE label = ?
    AND (projectId, readiness, wave, taskNumber) = (o.projectId, o.readiness, o.wave, o.taskNumber))`;

/** The first card in work order that passes the request's filters. */
export function firstOffer(store: Store, project: Project, request: ClaimRequest): CardRow | undefined {
  const [label = '', ...others] = rarestFirst(store, project, request.labels?.map(fold) ?? []);
  const excluded = (request.exclude ?? [])
    .flatMap((reference) => matchCards(store, reference))
    .flatMap((card) => (card.projectId === project.id ? card.taskNumber : []));
  const sql = `${FIRST_OFFER} ${WITH_LABEL.repeat(others.length)} ORDER BY wave, taskNumber LIMIT 1`;
  // One seek for each score, so that cards of too low a readiness are never read.
  const firsts: { wave: number; taskNumber: number }[] = [];
  for (let score = request.minReadiness ?? 0; score <= 10; score++) {
    firsts.push(...store.all<(typeof firsts)[0]>(sql, project.id, label, score, JSON.stringify(excluded), ...others));
  }
  const [first] = firsts.sort((a, b) => a.wave - b.wave || a.taskNumber - b.taskNumber);
  return first && readCard(store, `${project.key}-${first.taskNumber}`);
}

function rarestFirst(store: Store, project: Project, labels: string[]): string[] {
  if (labels.length < 2) return labels;
  const sql = 'SELECT count(*) AS size FROM (SELECT 1 FROM offers WHERE projectId = ? AND label = ? LIMIT 5000)';
  return labels
    .map((label) => ({ label, size: store.get<{ size: number }>(sql, project.id, label)?.size ?? 0 }))
    .sort((a, b) => a.size - b.size)
    .map(({ label }) => label);
}
