// A served board, a person's terminal, and machines with separate homes whose daemons take its orders.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFailed, onTestFinished } from 'vitest';
import { createToken } from '../../src/board/embedded/tokens.ts';
import { Latch } from '../../src/store/latch.ts';
import { served } from '../server/served.js';
import { scratch } from './scratch.js';
import { workshop } from './workshop.js';

export async function consoleRig({ machine } = {}) {
  const server = await served({ machine });
  const { token } = createToken(server.store, 'Desk', [server.projects[0].id], true);
  const asPerson = { authorization: `Bearer ${token}` };
  const terminal = scratch({ env: { VP_BOARD_URL: server.url, VP_BOARD_TOKEN: token } });
  const origin = join(terminal.root, 'app.git');
  terminal.git(terminal.root, 'clone', '-q', '--bare', terminal.repository('origin'), origin);
  const changed = new Latch();
  (await server.open('GET /api/events', undefined, asPerson)).on('error', () => {}).on('data', changed.set);

  const get = (path) => server.ok(`GET /api/${path}`, undefined, asPerson);
  const post = async (path, body) =>
    (await server.ok(`POST /api/${path}`, { projectId: 'VP', ...body }, asPerson)).item;

  let awaited;
  const daemons = [];
  onTestFailed(() => console.error(JSON.stringify(awaited), ...daemons.map(({ seen }) => seen.output)));

  /** Reads a route at each change of the board, until `pick` finds something in it. */
  async function until(path, pick) {
    for (;;) {
      awaited = { path, last: await get(path) };
      const found = pick(awaited.last);
      if (found) return found;
      await changed.wait();
    }
  }

  /** A workshop whose checkout `app` is a clone of the origin, lent to VP. `daemon()` starts its daemon. */
  async function runner({ url = server.url, script, config } = {}) {
    const board = { url, token: server.tokenFor(server.projects[0]).token };
    const shop = await workshop({ script, config: { board, ...config } });
    shop.g('remote', 'add', 'origin', origin);
    shop.g('fetch', '-q', 'origin');
    shop.g('reset', '-q', '--hard', 'origin/main');
    await shop.cli(['workspace', 'add']);
    return { ...shop, address: board, daemon: () => daemons[daemons.push(shop.start(['daemon'])) - 1] };
  }

  return {
    ...{ server, terminal, origin, get, post, until, runner },
    online: (count = 1) =>
      until(
        'machines?projectId=VP',
        ({ items }) => items.filter(({ status }) => status === 'online').length >= count && items,
      ),
    start: (more) => post('runs', { agent: 'mine', prompt: 'Work', ...more }),
    reaches: ({ id }, ...statuses) => until(`runs/${id}`, ({ item }) => statuses.includes(item.status) && item),
    ended: ({ id }) => until(`runs/${id}`, ({ item }) => item.finishedAt && item),
    result: ({ id }) => until(`workspace-actions/${id}`, ({ item }) => item.text !== undefined && item),
  };
}

/**
 * Stands between a daemon and its board. `meddle(request, reply)` may change a reply, and loses it by returning
 * nothing. While `outage.isOn`, no request gets through.
 */
export async function meddler(url, meddle, outage = {}) {
  const proxy = createServer(async (request, response) => {
    if (outage.isOn) return response.destroy();
    try {
      const { method, headers } = request;
      const body = (await text(request)) || undefined;
      const sent = { authorization: headers.authorization, 'content-type': 'application/json' };
      const answer = await fetch(url + request.url, { method, body, headers: sent });
      if (request.url.startsWith('/api/events')) {
        response.writeHead(answer.status);
        for await (const chunk of answer.body) response.write(chunk);
      }
      const reply = await answer.json();
      const changed = method === 'POST' ? await meddle({ path: request.url, ...JSON.parse(body) }, reply) : reply;
      if (changed) return response.writeHead(answer.status).end(JSON.stringify(changed));
    } catch {
      // The daemon sees the board's end as this proxy's.
    }
    response.destroy();
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}`;
}
