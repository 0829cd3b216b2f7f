import { once } from 'node:events';
import { createServer, type ServerHttp2Stream } from 'node:http2';
import { connect, type LookupFunction } from 'node:net';
import { Duplex, pipeline } from 'node:stream';
import { reach } from '../store/sockets.ts';
import { failureOf, startPiped } from './child.ts';
import { greeted } from './entry.ts';
import { RELAYED_SOCKET } from './sandbox.ts';

// Listens inside the run's network and carries each connection to us over its stdio, as one HTTP/2 stream.
// It needs no route and no file, and it ends when we do.
const SCRIPT = `
const { Duplex, pipeline } = require('stream');
const { once } = require('events');
process.stdin.on('end', () => process.exit());
let session;
const listen = (name, ...place) => once(require('net').createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
  pipeline(socket, session.request({ ':method': 'CONNECT', ':authority': name }), socket, () => {});
}).listen(...place), 'listening');
const open = (place) => place.startsWith('/')
  ? [listen('socket', place)]
  : [listen(place, place, '127.0.0.1'), listen(place, place, '::1').catch(() => {})];
Promise.all(process.argv.slice(1).flatMap(open)).then(() => {
  process.stdout.write('\\n');
  const createConnection = () => Duplex.from({ readable: process.stdin, writable: process.stdout });
  session = require('http2').connect('http://vp', { createConnection });
}, (error) => { console.error(error.message); process.exit(1); });
`;

const loopback: LookupFunction = (_name, _options, answer) =>
  answer(null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);

/**
 * Makes ports of this machine's loopback appear on a run's. `node` is a command that starts Node in the run's network.
 * A Unix socket at the host path `socket` appears at `RELAYED_SOCKET`. Returns the function that closes them.
 */
export async function relayPorts(
  node: string[],
  env: Record<string, string>,
  ports: number[],
  socket?: string,
): Promise<() => Promise<void>> {
  const command = [...node, '-e', SCRIPT, ...ports.map(String), ...(socket ? [RELAYED_SOCKET] : [])];
  const child = await startPiped({ command, env, cwd: '/', channels: 0, detached: true });
  if (!(await greeted(child.stdout))) {
    throw await failureOf(`Cannot open host port ${ports.join(', ')} to the sandbox`, child.stderr);
  }
  child.stderr.resume();
  const server = createServer().on('stream', (stream, headers) => {
    const port = Number(headers[':authority']);
    stream.on('error', () => {});
    if (socket && headers[':authority'] === 'socket') return void carry(stream, socket);
    if (!ports.includes(port)) return void stream.destroy();
    stream.respond();
    const options = { host: 'localhost', lookup: loopback, autoSelectFamily: true, allowHalfOpen: true, noDelay: true };
    pipeline(stream, connect({ ...options, port }), stream, () => {});
  });
  const session = once(server, 'session');
  server.emit('connection', Duplex.from({ readable: child.stdout, writable: child.stdin }));
  const [opened] = await session;
  return async () => {
    opened.destroy();
    child.stdin.destroy();
    await child.exited;
  };
}

async function carry(stream: ServerHttp2Stream, path: string): Promise<void> {
  stream.respond();
  const socket = await reach(path);
  if (typeof socket === 'string') stream.destroy();
  else pipeline(stream, socket, stream, () => {});
}
