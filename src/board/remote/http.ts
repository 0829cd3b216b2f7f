import { Agent, EnvHttpProxyAgent, request } from 'undici';
import { codeOf, messageOf } from '../../errors.ts';
import { BoardError } from '../board.ts';
import { MAX_BODY_BYTES, tooLarge } from '../clean.ts';
import { type Reply, refusal } from './refusal.ts';

const TIMEOUT_SECONDS = 30;
const MAX_REPLY_BYTES = 128 * 1024 * 1024;
const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

export interface Http {
  /** One try. `field` is one that every good reply to this request has. */
  call<Body>(
    method: 'GET' | 'POST' | 'PATCH' | 'DELETE',
    path: string,
    field: keyof Body,
    body?: object,
  ): Promise<Body>;
  close(): Promise<void>;
}

export function connect(url: string, token: string): Http {
  const options = { maxResponseSize: MAX_REPLY_BYTES };
  const dispatcher = LOOPBACK.test(new URL(url).hostname) ? new Agent(options) : new EnvHttpProxyAgent(options);

  return {
    async call<Body>(method: string, path: string, field: keyof Body, body?: object) {
      const reply = await send(method, path, body && JSON.stringify(body));
      if (reply.status >= 300) throw refusal(url, token, `${method} ${path}`, reply);
      if (reply.body?.[field as string] !== undefined) return reply.body as Body;
      const message = `The reply of ${url} to ${method} ${path} is not the board API's JSON. Check the board's URL.`;
      throw new BoardError('unavailable', message);
    },
    close: () => dispatcher.destroy(),
  };

  async function send(method: string, path: string, body: string | undefined): Promise<Reply> {
    if (body && Buffer.byteLength(body) > MAX_BODY_BYTES) throw tooLarge();
    const headers = {
      accept: 'application/json',
      authorization: `Bearer ${token}`,
      ...(body && { 'content-type': 'application/json' }),
    };
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    try {
      const response = await request(url + path, { method, headers, body, dispatcher, signal });
      return { status: response.statusCode, headers: response.headers, body: parse(await response.body.text()) };
    } catch (error) {
      if (codeOf(error) === 'UND_ERR_RES_EXCEEDED_MAX_SIZE') {
        throw new BoardError('invalid', `The reply of ${url} to ${method} ${path} is over 128 MiB, too large to read.`);
      }
      const cause = signal.aborted ? `no reply in ${TIMEOUT_SECONDS}s` : messageOf(error) || codeOf(error);
      throw new BoardError(
        'unavailable',
        `Cannot reach the board at ${url} (${cause}). Check the URL and the network.`,
      );
    }
  }
}

function parse(text: string): Reply['body'] {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
