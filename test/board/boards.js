import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { openBoard } from '../../src/host/board.ts';
import { Store } from '../../src/store/store.ts';
import { served } from '../server/served.js';
import { startHttpBoard } from '../support/http-board.js';

/** An embedded board with the projects VP and OT. */
export async function openEmbedded() {
  const store = new Store(mkdtempSync(join(tmpdir(), 'vp-test-')));
  const board = await openBoard({}, store);
  for (const key of ['VP', 'OT']) await board.ensureProject(key, undefined);
  onTestFinished(() => {
    store.close();
    rmSync(store.directory, { recursive: true });
  });
  return { board, store };
}

/** The client of an HTTP board with the same projects. */
export async function openRemote(options) {
  const server = await startHttpBoard(options);
  server.addProject('OT');
  const board = await openBoard({ url: server.url, token: server.token });
  onTestFinished(() => Promise.all([board.close(), server.close()]));
  return { board, server };
}

/** The client of `vp board serve` with the same projects. */
export async function openServed() {
  const server = await served();
  const board = await openBoard({ url: server.url, token: server.token });
  onTestFinished(() => board.close());
  return { board, server };
}

/** Stops the clock that both boards read, and returns a function that moves it by seconds. */
export function holdClock() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  return (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
}
