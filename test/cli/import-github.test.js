import { expect, test } from 'vitest';
import { checkIssues, checkQuery, issue, startIssues } from '../support/github-issues.js';
import { scratch } from '../support/scratch.js';

const IMPORT = ['board', 'import', '--github', 'acme/app', '--label', 'agent', '--project', 'VP'];

test('the description refuses a request or a reply that GitHub would not have', () => {
  expect(checkQuery({ label: 'agent' })).not.toEqual([]);
  expect(checkQuery({ state: 'opened' })).not.toEqual([]);
  expect(checkIssues([issue('one')])).not.toEqual([]);
});

test('labelled issues of every page land in Ready once, through a rate limit, and pull requests do not', async () => {
  const pulls = Array.from({ length: 100 }, (_, index) => issue(index + 2, { isPullRequest: true }));
  const issues = [
    issue(1, { title: 'Same \u001b[2Jtitle', body: 'One\r\nTwo' }),
    ...pulls,
    issue(200, { title: 'Same title', body: null }),
    issue(201, { labels: ['other'] }),
    issue(202, { state: 'closed' }),
  ];
  const github = await startIssues(issues, { 1: { status: 403, headers: { 'retry-after': '0' } } });
  const machine = scratch({ env: github.env });

  expect((await machine.vp(IMPORT)).output).toMatch(/rate limit.*2 cards added/s);
  expect(github.requests).toHaveLength(3);
  issues[0].title = 'Renamed';
  expect(await machine.ok([...IMPORT, '--column', 'planned'])).toContain('0 cards added, 2 already there');
  const card = { title: 'Same title', column: 'ready', labels: ['agent'] };
  expect((await machine.json(['board', 'export', 'VP'])).cards).toEqual([
    { ...card, id: 'VP-1', details: 'One\nTwo', issue: 'https://github.com/acme/app/issues/1' },
    { ...card, id: 'VP-2', issue: 'https://github.com/acme/app/issues/200' },
  ]);
});

const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.round(Date.now() / 1000) + 3000}` };

test.for([
  ['a limit that lasts', { status: 403, headers: spent }, /Try again in \d+m/],
  ['an unknown repository', { status: 404 }, /Check the name/],
  ['a next page elsewhere', { headers: { link: '</elsewhere>; rel="next"' } }, /does not answer as GitHub/],
])('%s ends the import at once, with the cause', async ([, fault, message]) => {
  const github = await startIssues([issue(1)], [fault]);
  const result = await scratch({ env: github.env }).vp(IMPORT);
  expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
  expect(github.requests).toHaveLength(1);
});
