import type { Command } from 'commander';
import { departure } from '../../runs/daemon/departure.ts';
import { amendPost, liveDaemon } from '../../runs/daemon/post.ts';
import { logFile, startDaemon } from '../../runs/daemon/wake.ts';
import type { Store } from '../../store/store.ts';
import { count } from '../../text/plain.ts';
import { localTime } from '../../text/time.ts';
import { examples } from '../examples.ts';
import { jsonOption, print, printFacts, printJson } from '../output.ts';
import { withRuns } from '../task/with-runs.ts';

export function defineStart(command: Command): void {
  command.action(() =>
    withRuns(async (store, { paths }) => {
      const before = await liveDaemon(store);
      if (before && !before.onDemand && !before.stopping)
        return print(`A daemon is running already, as process ${before.pid}.`);
      await startDaemon(paths, false);
      const state = before && !before.stopping ? `takes over once process ${before.pid} has no live run` : 'is running';
      print(`The daemon ${state}. Its log is ${logFile(paths)}.`);
    }),
  );
  examples(command, ['vp daemon start']);
}

export function defineStop(command: Command): void {
  command.action(() =>
    withRuns(async (store) => {
      const post = await liveDaemon(store);
      if (!post) return print('No daemon is running.');
      amendPost(store, post.owner, { stopping: true });
      await departure(store, post.owner);
      const { queued } = tally(store);
      print(
        `The daemon has stopped.${queued > 0 ? ` It left ${count(queued, 'run')} queued for: vp daemon start` : ''}`,
      );
      if (post.successor) print('Another daemon was waiting to take over, and now does.');
    }),
  );
  examples(command, ['vp daemon stop']);
}

export function defineStatus(command: Command): void {
  command.addOption(jsonOption()).action((flags: { json?: boolean }) =>
    withRuns(async (store, { paths }) => {
      const post = await liveDaemon(store);
      const { live, queued } = tally(store);
      const log = logFile(paths);
      const { pid = null, startedAt = null, onDemand = null } = post ?? {};
      if (flags.json) return printJson({ running: post !== undefined, pid, startedAt, onDemand, live, queued, log });
      print(
        post ? `The daemon is ${post.stopping ? 'stopping' : 'running'}, as process ${pid}.` : 'No daemon is running.',
      );
      printFacts({
        Started: startedAt && `${localTime(startedAt)}${onDemand ? ', on demand' : ''}`,
        Runs: `${live} live, ${queued} queued`,
        Log: log,
      });
    }),
  );
  examples(command, ['vp daemon status --json']);
}

function tally(store: Store): { live: number; queued: number } {
  const sql = `SELECT COUNT(*) FILTER (WHERE status = 'running') AS live, COUNT(*) FILTER (WHERE status = 'queued') AS queued
    FROM runs WHERE finishedAt IS NULL AND queued = 1`;
  return store.get(sql) ?? { live: 0, queued: 0 };
}
