// Loaded only for `--pr`.
import { withGitHub } from '../../board/github/client.ts';
import type { GitHub } from './destination.ts';

export interface Proposal {
  branch: string;
  title: string;
  body: string;
  signal: AbortSignal;
}

/** The branch's open pull request, which is created if there is none. Safe to repeat. */
export async function ensurePullRequest(
  { api, token, owner, repo, base, headOwner }: GitHub,
  { branch, title, body, signal }: Proposal,
): Promise<{ url: string; number: number; created: boolean }> {
  const where = { owner, repo, head: `${headOwner}:${branch}` };
  return withGitHub({ api, token, signal }, async (call) => {
    const [open] = (await call('GET /repos/{owner}/{repo}/pulls', { ...where, state: 'open' })).data;
    const pull = open ?? (await call('POST /repos/{owner}/{repo}/pulls', { ...where, base, title, body })).data;
    if (!pull.html_url) throw new Error(`${api} does not answer as GitHub's API does. Check GITHUB_API_URL.`);
    return { url: pull.html_url, number: pull.number, created: !open };
  });
}

/** Octokit gives a network failure the status 500. "Already exists" means that the next look will find it. */
export function isPassing(error: unknown): boolean {
  const { status = 0, message } = error as Error & { status?: number };
  return status >= 500 || (status === 422 && /already exists/i.test(message));
}
