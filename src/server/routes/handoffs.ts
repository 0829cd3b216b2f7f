import { z } from 'zod';
import {
  beginHandoff,
  listHandoffs,
  markReceived,
  putPart,
  readHandoff,
  readPart,
  removeHandoff,
  sealHandoff,
} from '../../board/embedded/handoffs.ts';
import { type Handoff, MOST_PATCH_BYTES, PATCH_LIMIT } from '../../board/handoffs.ts';
import { int, optional, text } from '../fields.ts';
import { Refusal } from '../refusal.ts';
import { type Call, route } from '../route.ts';

const object = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "Must be a git object's full name");
const machine = text.max(255);
const FIELDS = {
  projectId: text,
  branch: z.string().regex(/^[^\p{Cc} ]{1,1000}$/u, 'Must be the name of a branch'),
  head: object,
  tree: object,
  files: int(0, 100_000_000),
  machine,
  bytes: z.int().min(0).max(MOST_PATCH_BYTES, `A patch may be ${PATCH_LIMIT} at most`),
  sha256: z.string().regex(/^[0-9a-f]{64}$/, 'Must be 64 hex digits'),
};

export const HANDOFF_ROUTES = [
  route('GET /api/handoffs', { projectId: optional(text) }, ({ store, caller, input }) => ({
    items: listHandoffs(store, caller.projectIds(input.projectId)),
  })),
  route('POST /api/handoffs', FIELDS, ({ store, caller, input }) => ({
    item: beginHandoff(store, caller.project(input.projectId).id, input),
  })),
  route('PUT /api/handoffs/:handoff/parts/:part', { data: z.string() }, (call) => {
    putPart(call.store, handoffOf(call), numberOf(call), call.input.data);
    return { ok: true };
  }),
  route('POST /api/handoffs/:handoff/seal', {}, (call) => ({ item: sealHandoff(call.store, handoffOf(call)) })),
  route('GET /api/handoffs/:handoff/parts/:part', {}, (call) => ({
    data: readPart(call.store, handoffOf(call), numberOf(call)),
  })),
  route('POST /api/handoffs/:handoff/received', { machine }, (call) => ({
    item: markReceived(call.store, handoffOf(call), call.input.machine),
  })),
  route('DELETE /api/handoffs/:handoff', {}, (call) => {
    removeHandoff(call.store, handoffOf(call));
    return { ok: true };
  }),
];

function handoffOf({ store, caller, param }: Call<unknown>): Handoff {
  return readHandoff(store, param('handoff'), caller.projectIds(undefined));
}

function numberOf({ param }: Call<unknown>): number {
  if (/^\d{1,3}$/.test(param('part'))) return Number(param('part'));
  throw new Refusal(400, 'A part is named by its number, from 0.');
}
