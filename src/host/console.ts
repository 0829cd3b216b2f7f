// The console for a terminal: over HTTP on a served board, and through the store on the board's own machine.
import { mkdirSync, watch } from 'node:fs';
import { userInfo } from 'node:os';
import type { Board, Served } from '../board/board.ts';
import { orderAction, readAction } from '../board/embedded/runners/actions.ts';
import { awaitsLocalDaemon, listMachines } from '../board/embedded/runners/machines.ts';
import { cancelRun, listRuns, readRun, sendMessage, startRun } from '../board/embedded/runners/runs.ts';
import { endLostOrders } from '../board/embedded/runners/silence.ts';
import { keepFollowing } from '../board/keep-following.ts';
import { remoteConsole } from '../board/remote/runners.ts';
import type { Console } from '../board/runners/console.ts';
import type { Paths } from '../config/paths.ts';
import { UserError } from '../errors.ts';
import { wakeDaemon } from '../runs/daemon/wake.ts';
import { folderOfRun, readRunTranscript } from '../server/run-transcripts.ts';
import { listenAsServer, ringServers } from '../store/owners.ts';
import type { Store } from '../store/store.ts';

export async function openConsole(board: Board, paths: Paths, store: Store): Promise<Console> {
  return board.served ? overHttp(board, board.served) : throughStore(paths, store);
}

async function overHttp(board: Board, { http }: Served): Promise<Console> {
  if (!(await board.features()).extensions?.includes('runners')) {
    throw new UserError(`The board at ${board.id} has no console. Use one that \`vp board serve\` serves.`);
  }
  return {
    ...remoteConsole(http),
    async watch({ projectId, id }, onChange, signal) {
      void keepFollowing(board, projectId, {
        onOpen: onChange,
        onChange: ({ kind, run = id }) => kind === 'runners' && run === id && onChange(),
        signal,
      });
    },
  };
}

function throughStore(paths: Paths, store: Store): Console {
  const person = process.env.USER || userInfo().username;

  // No server need be running to notice that a machine has gone.
  async function read<Result>(work: () => Result): Promise<Result> {
    if (endLostOrders(store)) await ringServers(store);
    return work();
  }

  async function order<Result>(work: () => Result): Promise<Result> {
    const result = store.transaction(work);
    await ringServers(store);
    if (awaitsLocalDaemon(store)) await wakeDaemon(paths, store);
    return result;
  }

  return {
    machines: (project) => read(() => listMachines(store, project)),
    runs: (project, limit) => read(() => listRuns(store, project, { limit })),
    run: (run) => read(() => readRun(store, run)),
    transcript: async (run, cursor) => readRunTranscript(store, readRun(store, run), cursor),
    start: (project, fields) => order(() => startRun(store, project, fields, person)),
    send: (run, fields) => order(() => sendMessage(store, readRun(store, run), fields, person)),
    cancel: (run) => order(() => cancelRun(store, readRun(store, run))),
    act: (project, fields) => order(() => orderAction(store, project, fields, person)),
    action: (id) => read(() => readAction(store, id)),

    async watch(subject, onChange, signal) {
      const watched = new Set<string>();
      function look(): void {
        const folder = 'prompt' in subject && folderOfRun(store, subject.id);
        if (folder && !watched.has(folder)) {
          mkdirSync(folder, { recursive: true });
          watch(folder, { signal }, onChange).on('error', onChange);
          watched.add(folder);
        }
        onChange();
      }
      signal.addEventListener('abort', (await listenAsServer(store, look)).close);
      look();
    },
  };
}
