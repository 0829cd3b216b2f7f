import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { BoardError } from '../../board/board.ts';
import { localDiff } from '../../board/embedded/artifacts.ts';
import type { Card } from '../../board/records.ts';
import { type Diff, readDiff } from '../../git/diff.ts';
import { readWindow } from '../../runs/window.ts';
import type { Store } from '../../store/store.ts';
import { oneLine } from '../../text/plain.ts';
import { cursor, moment, optional, sha, text, untrimmed } from '../fields.ts';
import { route } from '../route.ts';
import { appendTranscript, DIFF, findArtifact, pathOf, saveDiff } from '../uploads.ts';

const PIECE = {
  id: z.string().regex(/^[\w-]{1,64}$/),
  kind: z.string().regex(/^[a-z_-]{1,32}$/),
  title: text.transform((title) => oneLine(title)),
  status: z.enum(['running', 'completed', 'failed', 'cancelled']),
  startedAt: moment,
  sequence: z.int().min(1),
  text: untrimmed,
};

export const ARTIFACT_ROUTES = [
  route('GET /api/ideas/:task/transcripts', {}, ({ store, caller, param }) => {
    const sql = `SELECT name AS id, kind, title, status, startedAt FROM artifacts
      WHERE taskId = ? AND name != ? ORDER BY startedAt DESC, rowid DESC LIMIT 200`;
    return { items: store.all(sql, caller.task(param('task')).ideaId, DIFF) };
  }),
  route(
    'GET /api/ideas/:task/transcripts/:transcript',
    { cursor: optional(cursor) },
    ({ store, caller, param, input }) => {
      const task = caller.task(param('task'));
      const name = param('transcript');
      const found = name !== DIFF && findArtifact(store, task.ideaId, name);
      if (!found)
        throw new BoardError('not-found', `Task ${task.key} has no transcript "${name}". It may have expired.`);
      const { atEnd, ...window } = readWindow(pathOf(store, found), input.cursor);
      return { ...window, ended: atEnd && found.status !== 'running' };
    },
  ),
  route('POST /api/ideas/:task/transcripts', PIECE, (call) => {
    const { id, ...piece } = call.input;
    appendTranscript(call, call.caller.task(call.param('task')).ideaId, { ...piece, name: id });
    return { ok: true };
  }),

  route('GET /api/ideas/:task/diff', {}, async ({ store, caller, param }) => {
    const task = caller.task(param('task'));
    const diff = await diffOfHead(store, task);
    if (diff) return diff;
    throw new BoardError('not-found', `This board has no diff of task ${task.key}.`);
  }),
  route(
    'PUT /api/ideas/:task/diff',
    { headSha: sha, text: untrimmed, truncated: z.boolean() },
    ({ store, caller, param, input }) => {
      const { headSha, ...diff } = input;
      saveDiff(store, caller.task(param('task')).ideaId, headSha.toLowerCase(), diff);
      return { ok: true };
    },
  ),
];

/** Only of the commit that was handed over: a diff of any other would have a person accept what they did not read. */
async function diffOfHead(store: Store, { ideaId, headSha }: Card): Promise<Diff | undefined> {
  const source = localDiff(store, ideaId).read();
  // The repository may have been moved or pruned since.
  if (source && source.head === headSha) return readDiff(source).catch(() => undefined);
  const upload = findArtifact(store, ideaId, DIFF);
  return upload && upload.title === headSha ? JSON.parse(await readFile(pathOf(store, upload), 'utf8')) : undefined;
}
