import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { awaitsLocalDaemon, projectsWithSilentMachines } from '../board/embedded/runners/machines.ts';
import { endLostOrders, forgetOld } from '../board/embedded/runners/silence.ts';
import { projectsWithSilence } from '../board/embedded/workers.ts';
import { listenAsServer } from '../store/owners.ts';
import { type AppOptions, createApp, sweepIfDue } from './app.ts';
import { Feed } from './feed.ts';
import { watchLocalRuns } from './local-runs.ts';
import type { Services } from './route.ts';
import { tidyRuns } from './run-transcripts.ts';
import { tidyUploads } from './uploads.ts';

const SWEEP_SECONDS = 15;
// Longer than an idle worker's heartbeat, so that it never sends on a connection that is just being closed.
const KEEP_ALIVE_MS = 65_000;

export interface ServerOptions extends AppOptions, Omit<Services, 'feed'> {
  host: string;
  port: number;
  /** Starts this machine's daemon, when an order waits for it. */
  wakeDaemon?(): Promise<void>;
}

/** Serves the store's board until it is closed. */
export async function startServer(options: ServerOptions): Promise<{ port: number; close(): Promise<void> }> {
  const { store, logins, logs, onError } = options;
  const feed = new Feed(store, onError);
  const services = { store, logins, logs, feed };
  const listener = getRequestListener(createApp(services, options).fetch);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener).listen(options.port, options.host);
  await once(server, 'listening');
  const bell = await listenAsServer(store, feed.rung);
  const stopWatching = watchLocalRuns(services, onError);
  feed.listen((changes) => {
    const isOrdered = changes.some(({ kind, worker }) => kind === 'controls' && worker !== undefined);
    if (isOrdered && awaitsLocalDaemon(store)) options.wakeDaemon?.().catch(onError);
  });
  const timer = setInterval(keepHouse, SWEEP_SECONDS * 1000);

  function keepHouse(): void {
    try {
      sweepIfDue(services);
      tidyUploads(services);
      if (endLostOrders(store)) feed.wrote();
      tidyRuns(services);
      forgetOld(store, logs.keepDays);
      for (const projectId of projectsWithSilentMachines(store, 2 * SWEEP_SECONDS))
        feed.note({ kind: 'runners', projectId });
      for (const projectId of projectsWithSilence(store, 2 * SWEEP_SECONDS)) feed.note({ kind: 'workers', projectId });
      feed.rung();
    } catch (error) {
      onError(error);
    }
  }

  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      clearInterval(timer);
      stopWatching();
      bell.close();
      feed.close();
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
