import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../errors.ts';
import { formatDuration } from '../../text/duration.ts';
import { findAccess } from '../github/access.ts';
import { withGitHub } from '../github/client.ts';
import { MOST_CARDS, type PlannedCard } from './plan.ts';

export interface IssueQuery {
  owner: string;
  repo: string;
  /** An issue must have them all. */
  labels: string[];
  onNotice(text: string): void;
}

interface Issue {
  number: number;
  title: string;
  body?: string | null;
  html_url: string;
  labels: (string | { name?: string })[];
  pull_request?: unknown;
}

type Failure = Error & { status?: number; response?: { headers: Record<string, string | undefined> } };

const PER_PAGE = 100;
const MOST_TRIES = 4;
const LONGEST_WAIT_MS = 120_000;

/** A repository's open issues as cards, oldest first. */
export async function readIssues(query: IssueQuery): Promise<PlannedCard[]> {
  const { owner, repo, labels } = query;
  const access = findAccess();
  // By number, since an issue opened meanwhile can push another onto two pages.
  const issues = new Map<number, Issue>();
  await withGitHub(access, async (call) => {
    const filter = { labels: labels.join(','), state: 'open', sort: 'created', direction: 'asc', per_page: PER_PAGE };
    let url: string | undefined = call.endpoint('GET /repos/{owner}/{repo}/issues', { owner, repo, ...filter }).url;
    for (let page = 0; url; page++) {
      if (page * PER_PAGE >= MOST_CARDS) throw new UserError(`Over ${MOST_CARDS} issues match. Add another --label.`);
      const address: string = url;
      const { data, headers } = await patiently(query, () => call(`GET ${address}`));
      url = /<([^<>]+)>;\s*rel="next"/.exec(headers.link ?? '')?.[1];
      // The token goes with every request, so a link elsewhere is not followed.
      if (!Array.isArray(data) || (url && !url.startsWith(`${access.api}/`))) {
        throw new UserError(`${access.api} does not answer as GitHub's API does. Check GITHUB_API_URL.`);
      }
      for (const issue of data as Issue[]) if (!issue.pull_request) issues.set(issue.number, issue);
    }
  });
  return [...issues.values()].map((issue) => ({
    fields: {
      title: issue.title,
      details: issue.body ?? undefined,
      labels: issue.labels.flatMap((label) => (typeof label === 'string' ? label : (label.name ?? []))),
      githubIssueUrl: issue.html_url,
    },
    dependsOn: [],
    error: (message) => new UserError(`${owner}/${repo}#${issue.number}: ${message}`),
  }));
}

async function patiently<Reply>({ owner, repo, onNotice }: IssueQuery, ask: () => Promise<Reply>): Promise<Reply> {
  for (let tries = 1; ; tries++) {
    try {
      return await ask();
    } catch (error) {
      const { status = 500 } = error as Failure;
      const limited = rateLimitMs(error as Failure);
      const ms = limited ?? (status >= 500 ? tries * 500 : undefined);
      if (ms === undefined || ms > LONGEST_WAIT_MS || tries === MOST_TRIES) {
        const advice =
          limited === undefined
            ? 'Check the name, and that GITHUB_TOKEN or GH_TOKEN may read its issues.'
            : `Try again in ${formatDuration(limited)}. With GITHUB_TOKEN set, the limit is higher.`;
        throw new UserError(`Cannot list the issues of ${owner}/${repo} (${messageOf(error)}). ${advice}`);
      }
      if (limited !== undefined) onNotice(`GitHub's rate limit is reached. Waiting ${formatDuration(ms)}.`);
      await sleep(ms);
    }
  }
}

/** In the order that GitHub's documentation gives. The reset is measured on GitHub's clock. */
function rateLimitMs({ status, message, response }: Failure): number | undefined {
  if (!response || (status !== 403 && status !== 429)) return undefined;
  const { date = '', 'retry-after': after = '', 'x-ratelimit-remaining': left } = response.headers;
  if (/^\d+$/.test(after)) return Number(after) * 1000;
  const reset = Number(response.headers['x-ratelimit-reset']) * 1000;
  if (left === '0' && reset) return Math.max(0, reset - (Date.parse(date) || Date.now()) + 1000);
  return status === 429 || /rate limit/i.test(message) ? 60_000 : undefined;
}
