import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../errors.ts';

export interface Listener {
  /** Removes the socket and hangs up on everyone connected to it. */
  close(): void;
}

/** Listens on a Unix socket. From the moment the file appears, a refused connection means that we are gone. */
export async function listen(path: string, onConnection: (socket: Socket) => void): Promise<Listener> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
    onConnection(socket.resume());
  });
  const unready = `${path}.new`;
  await withShortPath(unready, (short) => once(server.listen(short), 'listening'));
  try {
    renameSync(unready, path);
  } catch (error) {
    server.close();
    if (codeOf(error) !== 'ENOENT') throw error;
    // A sweep came between the bind and the listen, and took the socket for a dead one's.
    return listen(path, onConnection);
  }
  return {
    close() {
      rmSync(path, { force: true });
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Connects to a socket. Says `gone`, and removes the file, only when its listener provably is. */
export async function reach(path: string): Promise<Socket | 'gone' | 'busy'> {
  try {
    return await withShortPath(path, async (short) => {
      const socket = connect(short).on('error', () => {});
      await once(socket, 'connect');
      return socket.resume();
    });
  } catch (error) {
    if (!['ECONNREFUSED', 'ENOENT'].includes(codeOf(error) ?? '')) return 'busy';
    rmSync(path, { force: true });
    return 'gone';
  }
}

/** Connects, hangs up, and says whether anyone is there. */
export async function knock(path: string): Promise<boolean> {
  const socket = await reach(path);
  if (typeof socket === 'object') socket.destroy();
  return socket !== 'gone';
}

export function socketsIn(directory: string, pattern: RegExp = /\.sock$/): string[] {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  return readdirSync(directory)
    .filter((name) => pattern.test(name))
    .map((name) => join(directory, name));
}

// A socket's path is silently cut at about 100 bytes, so on Linux we name its folder by descriptor.
async function withShortPath<Result>(path: string, use: (short: string) => Promise<Result>): Promise<Result> {
  if (process.platform !== 'linux') return use(path);
  const folder = openSync(dirname(path), 'r');
  try {
    return await use(`/proc/self/fd/${folder}/${basename(path)}`);
  } finally {
    closeSync(folder);
  }
}
