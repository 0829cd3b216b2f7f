// The client of the console's routes.
import type { Console } from '../runners/console.ts';
import type { Exchange, Reply } from '../runners/link.ts';
import type { Http } from './http.ts';
import { items } from './reads.ts';
import { api, query } from './routes.ts';

export function remoteExchange(http: Http): Exchange {
  return {
    sync: (projectId, report) => http.call<Reply>('POST', api`/machines/sync`, 'orders', { projectId, ...report }),
    upload: async (run, piece) =>
      (await http.call<{ cursor: string }>('POST', api`/runs/${run}/transcript`, 'cursor', piece)).cursor,
  };
}

export function remoteConsole(http: Http): Omit<Console, 'watch'> {
  const item = async <Item>(path: string, body?: object): Promise<Item> =>
    (await http.call<{ item: Item }>(body ? 'POST' : 'GET', path, 'item', body)).item;
  return {
    machines: (projectId) => items(http, api`/machines` + query({ projectId })),
    runs: (projectId, limit) => items(http, api`/runs` + query({ projectId, limit: String(limit) })),
    run: (run) => item(api`/runs/${run}`),
    transcript: (run, cursor) => http.call('GET', api`/runs/${run}/transcript` + query({ cursor }), 'cursor'),
    start: (projectId, order) => item(api`/runs`, { projectId, ...order }),
    send: (run, order) => item(api`/runs/${run}/messages`, order),
    cancel: (run) => item(api`/runs/${run}/cancel`, {}),
    act: (projectId, order) => item(api`/workspace-actions`, { projectId, ...order }),
    action: (id) => item(api`/workspace-actions/${id}`),
  };
}
