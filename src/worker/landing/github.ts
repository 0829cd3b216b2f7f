// Loaded only for `--pr`.
import { request } from '@octokit/request';
import { fetch, type RequestInit } from 'undici';
import { dispatcherFor } from '../../board/remote/http.ts';
import type { GitHub } from './destination.ts';

export interface Proposal {
  branch: string;
  title: string;
  body: string;
  signal: AbortSignal;
}

const TIMEOUT_MS = 30_000;

/** The branch's open pull request, which is created if there is none. Safe to repeat. */
export async function ensurePullRequest(
  { api, token, owner, repo, base, headOwner }: GitHub,
  { branch, title, body, signal }: Proposal,
): Promise<{ url: string; number: number; created: boolean }> {
  const dispatcher = dispatcherFor(api);
  const send = (url: string, init: RequestInit): Promise<unknown> =>
    fetch(url, { ...init, dispatcher, signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]) });
  const call = request.defaults({
    baseUrl: api,
    headers: { authorization: `Bearer ${token}` },
    request: { fetch: send, log: { warn: () => {} } },
  });
  const where = { owner, repo, head: `${headOwner}:${branch}` };
  try {
    const [open] = (await call('GET /repos/{owner}/{repo}/pulls', { ...where, state: 'open' })).data;
    const pull = open ?? (await call('POST /repos/{owner}/{repo}/pulls', { ...where, base, title, body })).data;
    if (!pull.html_url) throw new Error(`${api} does not answer as GitHub's API does. Check GITHUB_API_URL.`);
    return { url: pull.html_url, number: pull.number, created: !open };
  } finally {
    await dispatcher.destroy();
  }
}

/** Octokit gives a network failure the status 500. "Already exists" means that the next look will find it. */
export function isPassing(error: unknown): boolean {
  const { status = 0, message } = error as Error & { status?: number };
  return status >= 500 || (status === 422 && /already exists/i.test(message));
}
