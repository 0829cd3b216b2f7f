import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { codeOf, messageOf, UserError } from '../../errors.ts';
import { BoardError } from '../board.ts';
import { MAX_BODY_BYTES, tooLarge } from '../clean.ts';
import { readCapped } from '../read-capped.ts';
import { type Reply, refusal } from './refusal.ts';

const TIMEOUT_SECONDS = 30;
// Three keep-alives.
const SILENT_STREAM_MS = 45_000;
const MAX_REPLY_BYTES = 128 * 1024 * 1024;
const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

export interface Http {
  /** One try. `field` is one that every good reply to this request has. */
  call<Body>(
    method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE',
    path: string,
    field: keyof Body,
    body?: object,
  ): Promise<Body>;
  /** The bytes of an event stream, as it comes. */
  stream(path: string, signal: AbortSignal): Promise<AsyncIterable<Buffer>>;
  close(): Promise<void>;
}

export function connect(url: string, token: string): Http {
  const dispatcher = dispatcherFor(url);
  const inFlight = new Set<AbortController>();

  return {
    async call<Body>(method: string, path: string, field: keyof Body, body?: object) {
      const reply = await send(method, path, body && JSON.stringify(body));
      if (reply.status >= 300) throw refusal(url, token, `${method} ${path}`, reply);
      if (reply.body?.[field as string] !== undefined) return reply.body as Body;
      const message = `The reply of ${url} to ${method} ${path} is not the board API's JSON. Check the board's URL.`;
      throw new BoardError('unavailable', message);
    },
    async stream(path, signal) {
      const headers = { accept: 'text/event-stream', authorization: `Bearer ${token}` };
      const limits = { headersTimeout: TIMEOUT_SECONDS * 1000, bodyTimeout: SILENT_STREAM_MS };
      const response = await request(url + path, { headers, dispatcher, signal, ...limits });
      if (response.statusCode === 200) return response.body;
      await response.body.dump();
      throw refusal(url, token, `GET ${path}`, { status: response.statusCode, headers: response.headers });
    },
    close() {
      // After a disconnect undici forgets the pool, and destroying the dispatcher misses the requests still in it.
      for (const call of inFlight) call.abort(new Error('the request was abandoned'));
      return dispatcher.destroy();
    },
  };

  async function send(method: string, path: string, body: string | undefined): Promise<Reply> {
    if (body && Buffer.byteLength(body) > MAX_BODY_BYTES) throw tooLarge();
    const headers = {
      accept: 'application/json',
      authorization: `Bearer ${token}`,
      ...(body && { 'content-type': 'application/json' }),
    };
    const call = new AbortController();
    inFlight.add(call);
    const timer = setTimeout(() => call.abort(new Error(`no reply in ${TIMEOUT_SECONDS}s`)), TIMEOUT_SECONDS * 1000);
    try {
      const response = await request(url + path, { method, headers, body, dispatcher, signal: call.signal });
      const bytes = await readCapped(response.body, MAX_REPLY_BYTES);
      if (bytes) return { status: response.statusCode, headers: response.headers, body: parse(bytes.toString()) };
    } catch (error) {
      const cause = messageOf(error) || codeOf(error);
      const fix = certificateFix(error) ?? 'Check the URL and the network.';
      throw new BoardError('unavailable', `Cannot reach the board at ${url} (${cause}). ${fix}`);
    } finally {
      clearTimeout(timer);
      inFlight.delete(call);
    }
    throw new BoardError('invalid', `The reply of ${url} to ${method} ${path} is over 128 MiB. Check the board's URL.`);
  }
}

export function dispatcherFor(url: string): Dispatcher {
  if (LOOPBACK.test(new URL(url).hostname)) return new Agent();
  try {
    // Most proxies tunnel to port 443 only, so plain HTTP is forwarded instead.
    return new EnvHttpProxyAgent({
      proxyTunnel: false,
      httpProxy: proxyIn('http_proxy'),
      httpsProxy: proxyIn('https_proxy'),
    });
  } catch {
    throw new UserError('HTTPS_PROXY or HTTP_PROXY is not a URL. Use the form http://HOST:PORT, or unset it.');
  }
}

/** As for curl and git, HOST:PORT is enough. */
function proxyIn(variable: string): string | undefined {
  const address = (process.env[variable] || process.env[variable.toUpperCase()])?.trim();
  return address && !address.includes('://') ? `http://${address}` : address;
}

/** Node trusts its own list of authorities, and not the system's, so curl may work where vp does not. */
function certificateFix(error: unknown): string | undefined {
  const code = codeOf(error) ?? codeOf((error as Error | undefined)?.cause) ?? '';
  if (!/SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/.test(code)) return undefined;
  return "If a private CA signed its certificate, set NODE_EXTRA_CA_CERTS to that CA's PEM file.";
}

/** For a `catch`: adds that fix to an error that it applies to. */
export function explainCertificate(error: Error): never {
  const fix = certificateFix(error);
  throw fix ? new Error(`${messageOf(error.cause ?? error)}. ${fix}`) : error;
}

function parse(text: string): Reply['body'] {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
