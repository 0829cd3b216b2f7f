import { request } from '@octokit/request';
import { fetch, type RequestInit } from 'undici';
import { dispatcherFor, explainCertificate } from '../remote/http.ts';
import type { Access } from './access.ts';

export type Client = typeof request;

const TIMEOUT_MS = 30_000;

export async function withGitHub<Result>(
  { api, token, signal }: Access & { signal?: AbortSignal },
  use: (call: Client) => Promise<Result>,
): Promise<Result> {
  const dispatcher = dispatcherFor(api);
  const send = (url: string, init: RequestInit): Promise<unknown> => {
    const limit = AbortSignal.timeout(TIMEOUT_MS);
    return fetch(url, { ...init, dispatcher, signal: signal ? AbortSignal.any([signal, limit]) : limit }).catch(
      explainCertificate,
    );
  };
  const call = request.defaults({
    baseUrl: api,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    request: { fetch: send, log: { warn: () => {} } },
  });
  try {
    return await use(call);
  } finally {
    await dispatcher.destroy();
  }
}
