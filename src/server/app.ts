import { existsSync } from 'node:fs';
import type { HttpBindings } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { type Context, Hono } from 'hono';
import { needsSweep, sweep } from '../board/embedded/endings.ts';
import { identify } from './caller.ts';
import { guard } from './guard.ts';
import { readInput } from './input.ts';
import { asRefusal } from './refusal.ts';
import type { Call, Route, Services } from './route.ts';
import { ROUTES } from './routes.ts';

export interface AppOptions {
  allowedHosts: string[];
  /** The page's files. */
  webRoot: string;
  /** For a failure that is not the caller's fault. */
  onError(error: unknown): void;
}

export function createApp(
  services: Services,
  { allowedHosts, webRoot, onError }: AppOptions,
): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.use(guard(allowedHosts));
  for (const route of ROUTES) app.on(route.method, route.path, (context) => answer(services, route, context));
  if (existsSync(webRoot)) app.get('*', serveStatic({ root: webRoot }));
  app.notFound((context) => context.json({ error: 'Not Found' }, 404));
  app.onError((error, context) => {
    const refusal = asRefusal(error);
    if (refusal) return context.json({ error: refusal.message, details: refusal.details }, refusal.status);
    if (error !== context.env.incoming.errored) onError(error);
    return context.json({ error: 'The board failed. Its log says why.' }, 500);
  });
  return app;
}

/** No process need be watching the clock: whoever comes next ends the leases that ran out. */
export function sweepIfDue({ store, feed }: Services): void {
  if (!needsSweep(store)) return;
  store.transaction(() => sweep(store));
  feed.wrote();
}

async function answer(services: Services, route: Route, context: Context): Promise<Response> {
  const { store, feed } = services;
  // A stranger's body is never read, and a token may be revoked while a slow one arrives.
  identify(services, context, route.access);
  const input = (await readInput(context, route)) as never;
  const caller = identify(services, context, route.access);
  const call: Call<never> = { ...services, caller, input, context, param: (name) => context.req.param(name) ?? '' };
  const writes = route.method !== 'GET' && route.access !== 'anyone';
  if (route.access !== 'anyone') sweepIfDue(services);
  const reply = await (writes ? store.transaction(() => route.handle(call)) : route.handle(call));
  if (writes) feed.wrote();
  return reply instanceof Response ? reply : context.json(reply as object, route.status);
}
