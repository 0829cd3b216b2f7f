// A daemon's side of the console. A worker's token will do, since the machine's key says who speaks.
import { z } from 'zod';
import { readRun } from '../../board/embedded/runners/runs.ts';
import { sync } from '../../board/embedded/runners/sync.ts';
import { ID } from '../../board/runners/orders.ts';
import { RUN_STATUSES } from '../../board/runners/records.ts';
import { oneLine } from '../../text/plain.ts';
import { cursor, moment, optional, string, text, untrimmed } from '../fields.ts';
import { route } from '../route.ts';
import { appendPiece } from '../run-transcripts.ts';

const key = z.string().regex(/^[\w-]{43,128}$/, 'Must be 43 to 128 letters, digits, - or _');
const line = optional(string.max(4096));

const CHECKOUT = {
  name: text.max(1024),
  path: text.max(4096),
  busy: z.boolean(),
  branch: line,
  changed: optional(z.int().min(0)),
  unpushed: optional(z.array(ID).max(1000)),
  problem: line,
};
const RUN = {
  id: ID,
  status: z.enum(RUN_STATUSES),
  runId: optional(ID),
  sessionId: optional(ID),
  agent: line,
  prompt: optional(string),
  detail: optional(string),
  branch: line,
  workspace: line,
  createdAt: optional(moment),
  startedAt: optional(moment),
  finishedAt: optional(moment),
};
const REPORT = {
  projectId: text,
  key,
  name: text.transform((name) => oneLine(name, 100)),
  agents: z.array(text.max(1024)).max(1000),
  workspaces: z.array(z.object(CHECKOUT)).max(1000),
  sessions: z
    .array(z.object({ id: ID, agent: text.max(1024), title: string.max(1024) }))
    .max(1000)
    .default([]),
  runs: z.array(z.object(RUN)).max(1000).default([]),
  results: z
    .array(z.object({ id: ID, ok: z.boolean(), text: untrimmed }))
    .max(1000)
    .default([]),
  leaving: optional(z.boolean()),
};

export const MACHINE_ROUTES = [
  route('POST /api/machines/sync', REPORT, ({ store, caller, input }) =>
    sync(store, caller.project(input.projectId).id, input, false),
  ),
  route('POST /api/runs/:run/transcript', { key, from: cursor, to: cursor, text: untrimmed }, (call) => ({
    cursor: appendPiece(call, readRun(call.store, call.param('run'), call.caller.scope), call.input),
  })),
];
