import type { Context } from 'hono';
import { z } from 'zod';
import type { Config } from '../config/config.ts';
import type { Store } from '../store/store.ts';
import type { Caller } from './caller.ts';
import type { Feed } from './feed.ts';
import type { Logins } from './logins.ts';

/** What one server's routes share. */
export interface Services {
  store: Store;
  logins: Logins;
  feed: Feed;
  logs: Config['logs'];
}

export interface Call<Input> extends Services {
  caller: Caller;
  /** The query of a GET or a DELETE, and otherwise the body. */
  input: Input;
  param(name: string): string;
  context: Context;
}

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  /** `member` is the admin or any live token. `person` leaves out the tokens of workers. */
  access: 'anyone' | 'member' | 'person' | 'admin';
  status: 200 | 201;
  input: z.ZodType;
  inQuery: boolean;
  /** Returns the reply's JSON, or a Response. A write runs in one transaction, up to its first `await`. */
  handle(call: Call<never>): unknown;
}

export function route<Shape extends z.ZodRawShape>(
  line: `${Route['method']} /${string}`,
  shape: Shape,
  handle: (call: Call<z.output<z.ZodObject<Shape>>>) => unknown,
  options: Partial<Pick<Route, 'access' | 'status' | 'inQuery'>> = {},
): Route {
  const [method, path] = line.split(' ') as [Route['method'], string];
  const inQuery = method === 'GET' || method === 'DELETE';
  return { method, path, access: 'member', status: 200, inQuery, ...options, input: z.object(shape), handle };
}
