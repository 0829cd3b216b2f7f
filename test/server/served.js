// A served board with the projects VP and OT. It runs in this process, which is quick and shares a held clock.
// In the slow suite it is a real `vp board serve`.
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, vi } from 'vitest';
import { createProject } from '../../src/board/embedded/projects.ts';
import { createToken } from '../../src/board/embedded/tokens.ts';
import { serveBoard } from '../../src/host/serve.ts';
import { Store } from '../../src/store/store.ts';
import { scratch } from '../support/scratch.js';

export const PASSWORD = 'a long enough password';

const LOGS = { keepDays: 30, totalMegabytes: 2048, runMegabytes: 32 };

export async function served({ machine = scratch(), logs, program = process.env.VP_SLOW === '1' } = {}) {
  const store = new Store(machine.stateDir);
  onTestFinished(() => store.close());
  const projects = ['VP', 'OT'].map((key) => createProject(store, { key, title: key }));
  const tokenFor = (...covered) =>
    createToken(
      store,
      'Runner',
      covered.map(({ id }) => id),
    );
  const { token } = tokenFor(...projects);
  const { url, link } = program ? await asProgram(machine, logs) : await inProcess(store, logs);

  /** Resolves once the headers are in. A body that is not a string is sent as JSON. */
  function open(line, body, headers = { authorization: `Bearer ${token}` }) {
    const [method, path] = line.split(' ');
    const type = body !== undefined && { 'content-type': 'application/json' };
    return new Promise((resolve, reject) => {
      request(url, { method, path, headers: { ...type, ...headers } }, resolve)
        .on('error', reject)
        .end(typeof body === 'string' ? body : JSON.stringify(body));
    });
  }

  async function send(...args) {
    const response = await open(...args);
    const raw = await text(response);
    const isJson = raw && response.headers['content-type']?.startsWith('application/json');
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(raw) : raw };
  }

  async function ok(...args) {
    const { status, body } = await send(...args);
    if (status >= 300) throw new Error(`${args[0]} gave ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  /** The admin's headers. */
  async function signIn() {
    const { headers } = await send('POST /api/auth/login', { username: 'admin', password: PASSWORD }, {});
    return { cookie: headers['set-cookie'][0].split(';')[0] };
  }

  async function plan(fields, column = 'planned') {
    const { item } = await ok('POST /api/ideas', { projectId: 'VP', title: 'A task', ...fields });
    await ok(`POST /api/ideas/${item.id}/ready`);
    return (await ok(`PATCH /api/board/${item.id}`, { column })).item;
  }

  return { machine, store, url, link, token, projects, tokenFor, open, send, ok, signIn, plan };
}

async function inProcess(store, logs) {
  const errors = [];
  const server = await serveBoard(store, {
    host: '127.0.0.1',
    port: 0,
    allowedHosts: ['board.test'],
    password: PASSWORD,
    logs: { ...LOGS, ...logs },
    onLink() {},
    onError: (error) => errors.push(error),
  });
  onTestFinished(() => server.close().then(() => expect(errors).toEqual([])));
  return server;
}

async function asProgram(machine, logs) {
  if (logs) machine.configure({ logs });
  const env = { VP_ADMIN_PASSWORD: PASSWORD, ...(vi.isFakeTimers() && sharedClock(machine)) };
  const server = machine.start(['board', 'serve', '--port', '0', '--allow-host', 'board.test'], { env });
  const [link, url] = await server.until(/(http:\S+)\/login\S+(?=\n)/);
  onTestFinished(() => expect(server.seen.stderr).toBe(''));
  return { url, link };
}

/** The program reads the time from a file, which follows this process's held clock. */
function sharedClock(machine) {
  const tell = () => machine.write('now', String(Date.now()));
  const setSystemTime = vi.setSystemTime.getMockImplementation?.() ?? vi.setSystemTime;
  const spy = vi.spyOn(vi, 'setSystemTime').mockImplementation((time) => setSystemTime(time) && tell());
  onTestFinished(() => spy.mockRestore());
  const reader = `Date.now = () => Number(require('node:fs').readFileSync(${JSON.stringify(tell())}, 'utf8'));`;
  machine.write('clock.cjs', reader);
  return { NODE_OPTIONS: `--require ${join(machine.root, 'clock.cjs')}` };
}
