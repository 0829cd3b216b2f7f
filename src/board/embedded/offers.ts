import type { Store } from '../../store/store.ts';
import type { ClaimRequest } from '../board.ts';
import type { Project } from '../records.ts';
import { fold } from '../rules.ts';
import { type CardRow, matchCards, readCard } from './tasks.ts';

/** A card with more labels has too many combinations to list. */
const MOST_COMBINED = 6;

// One seek for each queue and score, so that cards of too low a readiness are never read.
const FIRST_OFFERS = `
  SELECT (
    SELECT json_array(wave, taskNumber) FROM offers o
    WHERE projectId = ?1 AND queue = queues.value AND labelKey = ?2 ->> 0 AND readiness = scores.value
      AND taskNumber NOT IN (SELECT value FROM json_each(?3)) AND_OTHER_KEYS
    ORDER BY wave, taskNumber LIMIT 1
  ) AS place FROM json_each(?4) queues, json_each(?5) scores WHERE place NOT NULL`;
const REVIEW_QUEUES = `
  WITH RECURSIVE queues(name) AS (
    SELECT '' UNION ALL
    SELECT (SELECT min(queue) FROM offers WHERE projectId = ? AND queue > name) FROM queues WHERE name NOT NULL
  ) SELECT name FROM queues WHERE name > '' AND ? NOT IN (SELECT value FROM json_each(name))`;

/** What a card is listed under: each combination of its labels or, if it has many, each label by itself. */
export function labelKeys(labels: string[]): string[] {
  const folded = distinct(labels);
  if (folded.length > MOST_COMBINED) return ['', ...folded.map(alone)];
  return folded.reduce((keys, label) => keys.flatMap((key) => [key, key + combined(label)]), ['']);
}

/** The first card in work order that passes the request's filters. */
export function firstOffer(store: Store, project: Project, request: ClaimRequest): CardRow | undefined {
  const labels = distinct(request.labels ?? []);
  const excluded = (request.exclude ?? [])
    .flatMap((reference) => matchCards(store, reference))
    .flatMap((card) => (card.projectId === project.id ? card.taskNumber : []));
  const queues =
    request.mode === 'review'
      ? store.all<{ name: string }>(REVIEW_QUEUES, project.id, request.assignee.trim()).map(({ name }) => name)
      : [''];
  const scores = [...Array(11).keys()].slice(request.minReadiness);
  const search = (keys: string[]): [number, number][] => {
    const sql = FIRST_OFFERS.replace('AND_OTHER_KEYS', keys.slice(1).map(hasKey).join(''));
    const lists = [keys, excluded, queues, scores].map((list) => JSON.stringify(list));
    return store.all<{ place: string }>(sql, project.id, ...lists).map(({ place }) => JSON.parse(place));
  };
  const places = search([labels.map(combined).join('')]);
  if (labels.length > 0) places.push(...search(rarestFirst(store, project, queues, labels.map(alone))));
  const [first] = places.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return first && readCard(store, `${project.key}-${first[1]}`);
}

function distinct(labels: string[]): string[] {
  return [...new Set(labels.map(fold))].sort();
}

function combined(label: string): string {
  return JSON.stringify(label);
}

function alone(label: string): string {
  return `+${label}`;
}

function hasKey(_: string, index: number): string {
  return ` AND EXISTS (SELECT 1 FROM offers WHERE labelKey = ?2 ->> ${index + 1} AND
    (projectId, queue, readiness, wave, taskNumber) = (o.projectId, o.queue, o.readiness, o.wave, o.taskNumber))`;
}

function rarestFirst(store: Store, project: Project, queues: string[], keys: string[]): string[] {
  if (keys.length < 2) return keys;
  const sql = `SELECT count(*) AS size FROM (
    SELECT 1 FROM offers WHERE projectId = ? AND queue IN (SELECT value FROM json_each(?)) AND labelKey = ? LIMIT 5000)`;
  return keys
    .map((key) => ({ key, size: store.get<{ size: number }>(sql, project.id, JSON.stringify(queues), key)?.size ?? 0 }))
    .sort((a, b) => a.size - b.size)
    .map(({ key }) => key);
}
