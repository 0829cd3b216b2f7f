// The transcripts of the console's runs: uploaded by a machine, or read where a daemon on this store writes them.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BoardError } from '../board/board.ts';
import { timestamp, update } from '../board/embedded/rows.ts';
import { machineIdOf, type Piece } from '../board/runners/link.ts';
import { isLive, type MachineRun } from '../board/runners/records.ts';
import { Transcript, transcriptFolder } from '../runs/transcript.ts';
import { readWindow } from '../runs/window.ts';
import type { Store } from '../store/store.ts';
import type { Services } from './route.ts';

export function folderOfRun(store: Store, id: string): string {
  const { localRunId } =
    store.get<{ localRunId: string | null }>('SELECT localRunId FROM machine_runs WHERE id = ?', id) ?? {};
  return localRunId ? transcriptFolder(store, localRunId) : uploadFolder(store, id);
}

export function readRunTranscript(
  store: Store,
  run: MachineRun,
  from: string | undefined,
): { text: string; cursor: string; ended: boolean } {
  const folder = folderOfRun(store, run.id);
  const { atEnd, ...window } = existsSync(folder) ? readWindow(folder, from) : { text: '', cursor: '0-0', atEnd: true };
  return { ...window, ended: atEnd && !isLive(run) };
}

/** Adds a piece only where the last one ended, and returns where that now is. */
export function appendPiece({ store, logs, feed }: Services, run: MachineRun, { key, from, to, text }: Piece): string {
  if (run.machineId !== machineIdOf(key)) throw new BoardError('forbidden', `Run ${run.id} is another machine's`);
  const { cursor = '' } = store.get<{ cursor: string }>('SELECT cursor FROM machine_runs WHERE id = ?', run.id) ?? {};
  if (from !== cursor) return cursor;
  const transcript = new Transcript(uploadFolder(store, run.id), logs.runMegabytes * 2 ** 20);
  transcript.write(text);
  transcript.close();
  update(store, 'machine_runs', run.id, { cursor: to, bytes: transcript.bytes });
  feed.note({ kind: 'runners', projectId: run.projectId, run: run.id });
  return to;
}

/** Removes the ended runs that are too old, or that no longer fit beside the cards' uploads. */
export function tidyRuns({ store, logs }: Services): void {
  const expired = `SELECT id FROM (
      SELECT id, finishedAt, sum(bytes + octet_length(prompt)) OVER (ORDER BY finishedAt DESC, id) AS total
      FROM machine_runs WHERE finishedAt NOT NULL AND localRunId IS NULL)
    WHERE finishedAt < ? OR total > ? - (SELECT total(bytes) FROM artifacts WHERE runId IS NULL)`;
  for (const { id } of store.all<{ id: string }>(
    expired,
    timestamp(-logs.keepDays * 86_400),
    logs.totalMegabytes * 2 ** 20,
  )) {
    rmSync(uploadFolder(store, id), { recursive: true, force: true });
    store.run('DELETE FROM machine_runs WHERE id = ?', id);
  }
}

function uploadFolder(store: Store, id: string): string {
  return join(store.directory, 'uploads', `run-${id}`);
}
