import { type FSWatcher, watch } from 'node:fs';
import { transcriptFolder } from '../runs/transcript.ts';
import type { Services } from './route.ts';

const LIVE_RUNS = `SELECT runId, t.projectId, p.key || '-' || t.taskNumber AS taskKey
  FROM artifacts a CROSS JOIN tasks t ON t.id = a.taskId JOIN projects p ON p.id = t.projectId
  WHERE a.status = 'running' AND runId NOT NULL`;

/** A local run writes its transcript to files and rings no one, so the files are watched. Returns how to stop. */
export function watchLocalRuns({ store, feed }: Services, onError: (error: unknown) => void): () => void {
  const watchers = new Map<string, FSWatcher>();
  const stopListening = feed.listen((changes) => {
    if (changes.some(({ kind }) => kind === 'transcript')) refresh();
  });
  refresh();
  return () => {
    stopListening();
    for (const watcher of watchers.values()) watcher.close();
  };

  function refresh(): void {
    const live = store.all<{ runId: string; projectId: string; taskKey: string }>(LIVE_RUNS);
    for (const [id, watcher] of watchers) {
      if (live.some(({ runId }) => runId === id)) continue;
      watcher.close();
      watchers.delete(id);
    }
    for (const { runId, projectId, taskKey } of live) {
      if (watchers.has(runId)) continue;
      try {
        const announce = (): void => feed.note({ kind: 'transcript', taskKey, projectId });
        watchers.set(runId, watch(transcriptFolder(store, runId), announce).on('error', onError));
      } catch (error) {
        onError(error);
      }
    }
  }
}
