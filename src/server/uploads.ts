// Transcripts and diffs that remote workers send. They are capped and expire as this machine's own logs do.
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { insert, timestamp, update } from '../board/embedded/rows.ts';
import type { Diff } from '../git/diff.ts';
import type { Run } from '../runs/records.ts';
import { Transcript, transcriptFolder } from '../runs/transcript.ts';
import type { Store } from '../store/store.ts';
import type { Services } from './route.ts';

export interface Artifact extends Pick<Run, 'title' | 'status' | 'startedAt'> {
  id: string;
  /** The run's id where it ran, or `DIFF`. */
  name: string;
  runId: string | null;
  kind: string;
  sequence: number;
}

/** No run's id has a dot. */
export const DIFF = '.diff';

// What even an empty upload takes on disk.
const OVERHEAD_BYTES = 8192;

export function findArtifact(store: Store, taskId: string, name: string): Artifact | undefined {
  return store.get<Artifact>('SELECT * FROM artifacts WHERE taskId = ? AND name = ?', taskId, name);
}

export function pathOf(store: Store, { id, runId }: Pick<Artifact, 'id' | 'runId'>): string {
  return runId ? transcriptFolder(store, runId) : join(store.directory, 'uploads', id);
}

/** A piece that comes again, after a lost reply, is not added again. */
export function appendTranscript(
  { store, logs }: Services,
  taskId: string,
  { text, ...piece }: Omit<Artifact, 'id' | 'runId'> & { text: string },
): void {
  const known = findArtifact(store, taskId, piece.name);
  if (known && (known.runId || piece.sequence <= known.sequence)) return;
  const id = known?.id ?? randomUUID();
  const transcript = new Transcript(pathOf(store, { id, runId: null }), logs.runMegabytes * 2 ** 20);
  transcript.write(text);
  transcript.close();
  const values = { ...piece, bytes: transcript.bytes, updatedAt: timestamp() };
  if (known) update(store, 'artifacts', id, values);
  else insert(store, 'artifacts', { id, taskId, ...values });
}

/** A task keeps only its newest diff. The row's title is the commit. */
export function saveDiff(store: Store, taskId: string, headSha: string, diff: Diff): void {
  const id = findArtifact(store, taskId, DIFF)?.id ?? randomUUID();
  const json = JSON.stringify(diff);
  mkdirSync(join(store.directory, 'uploads'), { recursive: true });
  writeFileSync(pathOf(store, { id, runId: null }), json, { mode: 0o600 });
  store.run('DELETE FROM artifacts WHERE id = ?', id);
  const about = { name: DIFF, kind: 'diff', title: headSha, status: 'completed', bytes: Buffer.byteLength(json) };
  insert(store, 'artifacts', { id, taskId, ...about, startedAt: timestamp(), updatedAt: timestamp() });
}

/** Removes what is too old or no longer fits, and ends the transcripts of workers that died. */
export function tidyUploads({ store, logs }: Services): void {
  const expired = `SELECT id, runId FROM (
      SELECT id, runId, updatedAt, sum(bytes + ${OVERHEAD_BYTES}) OVER (ORDER BY updatedAt DESC, id) AS total FROM artifacts WHERE runId IS NULL)
    WHERE updatedAt < ? OR total > ?`;
  for (const upload of store.all<Artifact>(
    expired,
    timestamp(-logs.keepDays * 86_400),
    logs.totalMegabytes * 2 ** 20,
  )) {
    rmSync(pathOf(store, upload), { recursive: true, force: true });
    store.run('DELETE FROM artifacts WHERE id = ?', upload.id);
  }
  const abandoned = `UPDATE artifacts SET status = 'failed' WHERE status = 'running' AND updatedAt < ? AND NOT EXISTS (
    SELECT 1 FROM tasks WHERE id = taskId AND (claimedAt NOT NULL OR openReviews > 0 OR acceptHolder NOT NULL))`;
  store.run(abandoned, timestamp(-60));
}
