import { checksumOf, type Handoff, type Handoffs, MOST_PATCH_BYTES, partNumbers, partOf } from '../handoffs.ts';
import type { Http } from './http.ts';
import { items } from './reads.ts';
import { api, query } from './routes.ts';

export function remoteHandoffs(http: Http, projectId: string): Handoffs {
  const post = async (path: string, body: object): Promise<Handoff> =>
    (await http.call<{ item: Handoff }>('POST', path, 'item', body)).item;
  return {
    list: () => items(http, api`/handoffs` + query({ projectId })),
    async store(fields, patch) {
      const { id, storedAt } = await post(api`/handoffs`, {
        projectId,
        ...fields,
        bytes: patch.length,
        sha256: checksumOf(patch),
      });
      for (const number of storedAt ? [] : partNumbers(patch.length)) {
        await http.call<{ ok: true }>('PUT', api`/handoffs/${id}/parts/${String(number)}`, 'ok', {
          data: partOf(patch, number),
        });
      }
      return post(api`/handoffs/${id}/seal`, {});
    },
    async read({ id, bytes }) {
      const parts: Buffer[] = [];
      for (const number of partNumbers(Math.min(bytes, MOST_PATCH_BYTES))) {
        const { data } = await http.call<{ data: string }>('GET', api`/handoffs/${id}/parts/${String(number)}`, 'data');
        parts.push(Buffer.from(data, 'base64'));
      }
      return Buffer.concat(parts);
    },
    markReceived: async (id, machine) => void (await post(api`/handoffs/${id}/received`, { machine })),
    remove: async (id) => void (await http.call<{ ok: true }>('DELETE', api`/handoffs/${id}`, 'ok')),
  };
}
