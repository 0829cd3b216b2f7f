// The client of a served board's inbox.
import type { Board } from '../board.ts';
import type { Decision, InboxRequest, Listing, PermissionRule } from '../requests.ts';
import { item, items } from './reads.ts';
import { api, query } from './routes.ts';

/** A request as its machine tells it. No status that the asker may send is a decision. */
export type Filing = Pick<InboxRequest, 'kind' | 'text' | 'choices' | 'tool' | 'taskKey' | 'runId' | 'machine'> & {
  projectId: string;
  status: 'waiting' | 'parked' | 'unread' | 'expired' | 'withdrawn';
  secondsLeft?: number;
};

export interface RemoteInbox {
  /** Files, renews or closes a request, and returns it as the board has it. Repeating it is harmless. */
  file(id: string, filing: Filing): Promise<InboxRequest>;
  list(filter: { projectId?: string; limit: number }): Promise<Listing>;
  find(reference: string): Promise<InboxRequest>;
  decide(id: string, decision: Decision): Promise<InboxRequest>;
  rules(projectId?: string): Promise<PermissionRule[]>;
  removeRule(reference: string): Promise<PermissionRule>;
}

/** Undefined for the embedded board, and for one that has no inbox. */
export async function remoteInbox(board: Board): Promise<RemoteInbox | undefined> {
  if (!board.served || !(await board.features()).extensions?.includes('inbox')) return undefined;
  const { http } = board.served;
  const write = async <Item>(method: 'PUT' | 'POST' | 'DELETE', path: string, body?: object): Promise<Item> =>
    (await http.call<{ item: Item }>(method, path, 'item', body)).item;
  return {
    file: (id, filing) => write('PUT', api`/requests/${id}`, filing),
    list: ({ projectId, limit }) =>
      http.call<Listing>('GET', api`/requests` + query({ projectId, limit: String(limit) }), 'items'),
    find: (reference) => item(http, api`/requests/${reference}`),
    decide: (id, decision) => write('POST', api`/requests/${id}/decision`, decision),
    rules: (projectId) => items(http, api`/permission-rules` + query({ projectId })),
    removeRule: (reference) => write('DELETE', api`/permission-rules/${reference}`),
  };
}
