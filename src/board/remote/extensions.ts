// The client of the routes that only `vp board serve` has.
import { createParser } from 'eventsource-parser';
import type { Accepts, Features, Served } from '../board.ts';
import { cleanNote } from '../clean.ts';
import type { Card } from '../records.ts';
import type { Http } from './http.ts';
import { items } from './reads.ts';
import { api, query } from './routes.ts';

export function remoteAccepts(http: Http, features: () => Promise<Features>): Accepts {
  const post = async (path: string, body: object): Promise<Card> =>
    (await http.call<{ item: Card }>('POST', path, 'item', body)).item;
  return {
    async open(projectId, worker) {
      if (!(await features()).extensions?.includes('accepts')) return [];
      return items(http, api`/accepts` + query({ projectId, worker }));
    },
    take: (task, assignee) => post(api`/board/${task}/accept/claim`, { assignee }),
    async end(task, result) {
      await post(api`/board/${task}/accept/result`, { ...result, error: cleanNote(result.error) });
    },
  };
}

export function servedRoutes(http: Http): Served {
  return {
    http,
    async follow(projectId, { worker, onOpen, onChange, signal }) {
      const chunks = await http.stream(api`/events` + query({ projectId, worker }), signal);
      const parser = createParser({
        maxBufferSize: 1024 * 1024,
        onEvent: ({ event, data }) => event === 'change' && onChange(JSON.parse(data)),
      });
      const decoder = new TextDecoder();
      onOpen();
      for await (const chunk of chunks) parser.feed(decoder.decode(chunk, { stream: true }));
    },
    async uploadTranscript(task, piece) {
      await http.call<{ ok: true }>('POST', api`/ideas/${task}/transcripts`, 'ok', piece);
    },
    async uploadDiff(task, diff) {
      await http.call<{ ok: true }>('PUT', api`/ideas/${task}/diff`, 'ok', diff);
    },
  };
}
