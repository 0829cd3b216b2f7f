import type { ServerResponse } from 'node:http';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { type Change, isBoardError } from '../../board/board.ts';
import { identify } from '../caller.ts';
import { optional, text } from '../fields.ts';
import { type Call, route } from '../route.ts';

const KEEP_ALIVE_MS = 15_000;
/** More changes to cards than this at once are told as one. */
const MOST_NAMED = 20;
const MOST_UNREAD_BYTES = 1024 * 1024;

export const EVENT_ROUTES = [route('GET /api/events', { projectId: optional(text), worker: optional(text) }, stream)];

function stream(call: Call<{ projectId?: string; worker?: string }>): Response {
  const { feed, context, input } = call;
  const outgoing: ServerResponse = context.env.outgoing;
  let projectIds = call.caller.projectIds(input.projectId);
  if (context.req.method === 'HEAD') return context.body(null);

  function send(lines: string): void {
    // A client that has stopped reading can reconnect, and must not hold memory meanwhile.
    if (outgoing.writableLength > MOST_UNREAD_BYTES) outgoing.destroy();
    else if (lines && !outgoing.writableEnded) outgoing.write(lines);
  }

  function checkAccess(): void {
    try {
      projectIds = identify(call, context, 'member').projectIds(input.projectId);
    } catch (error) {
      outgoing.end();
      if (!isBoardError(error, 'unauthorized', 'forbidden')) throw error;
    }
  }

  outgoing.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
  send('retry: 1000\n\n');
  const timer = setInterval(send, KEEP_ALIVE_MS, ': keep-alive\n\n');
  const stopListening = feed.listen((changes, accessChanged) => {
    if (accessChanged) checkAccess();
    const own = coalesce(
      changes.filter((change) => projectIds.includes(change.projectId) && concerns(change, input.worker)),
    );
    send(
      own
        .map(
          (change) =>
            `event: change\ndata: ${JSON.stringify(change, ['kind', 'taskKey', 'worker', 'run', 'offers'])}\n\n`,
        )
        .join(''),
    );
  });
  outgoing.once('close', () => {
    clearInterval(timer);
    stopListening();
  });
  return RESPONSE_ALREADY_SENT;
}

/** A worker hears only of offers, the inbox and its own controls, so that a crowd's steps are not sent to each of it. */
function concerns({ kind, worker, offers }: Change, name: string | undefined): boolean {
  if (name === undefined || offers !== undefined || kind === 'inbox') return true;
  // The names of its further slots begin with its own.
  return kind === 'controls' && (worker ?? name).startsWith(name);
}

function coalesce(changes: Change[]): Change[] {
  const cards = changes.filter(({ kind }) => kind === 'cards');
  if (cards.length <= MOST_NAMED) return changes;
  const offers = [...new Set(cards.flatMap((change) => change.offers ?? []))];
  return [
    { kind: 'cards', offers: offers.length > 0 ? offers : undefined },
    ...changes.filter(({ kind }) => kind !== 'cards'),
  ];
}
