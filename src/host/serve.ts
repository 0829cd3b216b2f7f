import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import { codeOf, messageOf, UserError } from '../errors.ts';
import { Logins } from '../server/logins.ts';
import { startServer } from '../server/server.ts';
import type { Store } from '../store/store.ts';

const SHORTEST_PASSWORD = 12;

export interface ServeRequest {
  host: string;
  port: number;
  allowedHosts: string[];
  password?: string;
  logs: Config['logs'];
  /** The sign-in link has been used, and this is the next one. */
  onLink(link: string): void;
  onError(error: unknown): void;
  /** Starts this machine's daemon, when an order waits for it. */
  wakeDaemon?(): Promise<void>;
}

export interface Served {
  url: string;
  /** Signs the admin in, once. */
  link: string;
  close(): Promise<void>;
}

export async function serveBoard(store: Store, request: ServeRequest): Promise<Served> {
  const { host, port, password } = request;
  if (password && password.length < SHORTEST_PASSWORD) {
    throw new UserError(`VP_ADMIN_PASSWORD is too short. Use at least ${SHORTEST_PASSWORD} characters, or unset it.`);
  }
  const newLink = (): string => `${url}/login?code=${logins.newCode()}`;
  const logins = new Logins(password, () => request.onLink(newLink()));
  const webRoot = join(import.meta.dirname, 'web');
  const allowedHosts = [host.toLowerCase(), ...request.allowedHosts];
  const server = await startServer({ ...request, store, logins, webRoot, allowedHosts }).catch((error: unknown) => {
    if (codeOf(error) === 'EADDRINUSE')
      throw new UserError(`Port ${port} is in use on ${host}. Choose another with --port.`);
    throw new UserError(`Cannot listen on ${host}, port ${port} (${messageOf(error)}). Check --host and --port.`);
  });
  const name = ['0.0.0.0', '::'].includes(host) ? 'localhost' : host;
  const url: string = `http://${isIPv6(name) ? `[${name}]` : name}:${server.port}`;
  return { url, link: newLink(), close: server.close };
}
