// Keeps other sites, in the admin's browser, from reaching the board.
import { isIP } from 'node:net';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { Refusal } from './refusal.ts';

const HEADERS = Object.entries({
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
    "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'cache-control': 'no-store',
});

export function guard(allowedHosts: string[]): MiddlewareHandler<{ Bindings: HttpBindings }> {
  return ({ env: { incoming, outgoing }, req }, next) => {
    for (const [name, value] of HEADERS) outgoing.setHeader(name, value);
    const { host = '', origin, 'sec-fetch-site': site } = incoming.headers;
    const name = host.toLowerCase().replace(/:\d+$/, '');
    // Rebinding takes a name that someone else controls. An address is not one.
    if (name !== 'localhost' && !isIP(name.replace(/^\[(.*)\]$/, '$1')) && !allowedHosts.includes(name)) {
      throw new Refusal(
        400,
        `This board does not answer to "${name}". If that is its name, serve it with --allow-host.`,
      );
    }
    const isForeign = origin !== undefined && URL.parse(origin)?.host !== host.toLowerCase();
    // Another site may link to the page, but not to the API. Another port of this host is `same-site`.
    if (isForeign || ((site === 'cross-site' || site === 'same-site') && req.path.startsWith('/api/'))) {
      throw new Refusal(403, 'Requests from other sites are refused. A proxy must pass the Host header on unchanged.');
    }
    return next();
  };
}
