import { type FSWatcher, mkdirSync, watch } from 'node:fs';
import { transcriptFolder } from '../runs/transcript.ts';
import type { ProjectChange } from './feed.ts';
import type { Services } from './route.ts';

const LIVE_RUNS = `SELECT runId, t.projectId, p.key || '-' || t.taskNumber AS taskKey
  FROM artifacts a CROSS JOIN tasks t ON t.id = a.taskId JOIN projects p ON p.id = t.projectId
  WHERE a.status = 'running' AND runId NOT NULL`;
const LIVE_TASKS = `SELECT localRunId AS runId, projectId, id AS run FROM machine_runs INDEXED BY machine_runs_live
  WHERE finishedAt IS NULL AND localRunId NOT NULL AND startedAt NOT NULL`;

/** A local run writes its transcript to files and rings no one, so the files are watched. Returns how to stop. */
export function watchLocalRuns({ store, feed }: Services, onError: (error: unknown) => void): () => void {
  const watchers = new Map<string, FSWatcher>();
  const stopListening = feed.listen((changes) => {
    if (changes.some(({ kind, run }) => kind === 'transcript' || (kind === 'runners' && !run))) refresh();
  });
  refresh();
  return () => {
    stopListening();
    for (const watcher of watchers.values()) watcher.close();
  };

  function refresh(): void {
    const select = (sql: string, kind: ProjectChange['kind']): (ProjectChange & { runId: string })[] =>
      store.all<{ runId: string; projectId: string }>(sql).map((row) => ({ ...row, kind }));
    const live = [...select(LIVE_RUNS, 'transcript'), ...select(LIVE_TASKS, 'runners')];
    for (const [id, watcher] of watchers) {
      if (live.some(({ runId }) => runId === id)) continue;
      watcher.close();
      watchers.delete(id);
    }
    for (const { runId, ...change } of live) {
      if (watchers.has(runId)) continue;
      try {
        const announce = (): void => feed.note(change);
        const folder = transcriptFolder(store, runId);
        mkdirSync(folder, { recursive: true });
        watchers.set(runId, watch(folder, announce).on('error', onError));
      } catch (error) {
        onError(error);
      }
    }
  }
}
