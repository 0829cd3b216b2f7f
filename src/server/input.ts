import type { IncomingMessage } from 'node:http';
import type { Context } from 'hono';
import { MAX_BODY_BYTES } from '../board/clean.ts';
import { readCapped } from '../board/read-capped.ts';
import { Refusal } from './refusal.ts';
import type { Route } from './route.ts';

const LISTS_IN_QUERIES = ['status', 'assignee'];

export async function readInput(context: Context, route: Route): Promise<unknown> {
  const given = route.inQuery ? readQuery(context) : await readBody(context.env.incoming);
  const { data, error } = route.input.safeParse(inCamelCase(given));
  if (!error) return data;
  throw invalid(error.issues);
}

function readQuery(context: Context): object {
  const entries = Object.entries(context.req.queries()).map(([name, values]) => [
    name,
    LISTS_IN_QUERIES.includes(name) ? values.flatMap((value) => value.split(',')) : values.at(-1),
  ]);
  return Object.fromEntries(entries);
}

async function readBody(incoming: IncomingMessage): Promise<unknown> {
  const isTooLong = Number(incoming.headers['content-length']) > MAX_BODY_BYTES;
  // The connection must outlive the read, to carry the refusal.
  const bytes = !isTooLong && (await readCapped(incoming.iterator({ destroyOnReturn: false }), MAX_BODY_BYTES));
  if (!bytes) throw new Refusal(413, 'The request is over 2 MiB. Send less text.');
  if (bytes.length === 0) return {};
  // No form on another site can send this type.
  if (!/^application\/json\s*(;|$)/i.test(incoming.headers['content-type'] ?? '')) {
    throw invalid([{ path: [], message: 'Send the body with Content-Type: application/json' }]);
  }
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw invalid([{ path: [], message: 'The body is not valid JSON' }]);
  }
}

function inCamelCase(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const camel = (name: string): string => name.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
  return { ...Object.fromEntries(Object.entries(value).map(([name, field]) => [camel(name), field])), ...value };
}

function invalid(issues: { path: PropertyKey[]; message: string }[]): Refusal {
  const fieldErrors: Record<string, string[]> = {};
  const formErrors: string[] = [];
  for (const { path, message } of issues.slice(0, 100)) {
    const field = path.join('.');
    if (field) fieldErrors[field] = [...(fieldErrors[field] ?? []), message];
    else formErrors.push(message);
  }
  return new Refusal(400, 'Validation failed', { formErrors, fieldErrors });
}
