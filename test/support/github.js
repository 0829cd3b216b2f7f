// The pull requests of GitHub's REST API for the repository acme/app, on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Each entry pushed to `faults` spoils one POST: `drop` applies it and hangs up, and `{ status, headers, body }` answers that. */
export async function startGitHub() {
  const token = 'ghp_dummy0123456789';
  const [pulls, requests, faults] = [[], [], []];

  function answer({ method, path, query, headers, body }) {
    if (headers.authorization !== `Bearer ${token}`) return { status: 401, body: { message: 'Bad credentials' } };
    if (path !== '/api/v3/repos/acme/app/pulls') return { status: 404, body: { message: 'Not Found' } };
    const openFor = (head) => pulls.filter((pull) => pull.state === 'open' && pull.head === head);
    if (method === 'GET') return { status: 200, body: openFor(query.get('head')) };
    if (openFor(body.head).length > 0) {
      const errors = [
        { resource: 'PullRequest', code: 'custom', message: `A pull request already exists for ${body.head}.` },
      ];
      return { status: 422, body: { message: 'Validation Failed', errors } };
    }
    const number = pulls.length + 1;
    pulls.push({ ...body, number, state: 'open', html_url: `https://github.invalid/acme/app/pull/${number}` });
    return { status: 201, body: pulls.at(-1) };
  }

  const server = createServer(async (incoming, response) => {
    const { pathname: path, searchParams: query } = new URL(incoming.url, 'http://github');
    const { method, headers } = incoming;
    const request = { method, path, query, headers, body: JSON.parse((await text(incoming)) || 'null') };
    requests.push(request);
    const fault = method === 'POST' ? faults.shift() : undefined;
    const reply = fault?.status ? fault : answer(request);
    if (fault === 'drop') return response.destroy();
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(reply.body ?? {}));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const api = `http://127.0.0.1:${server.address().port}/api/v3`;
  return { api, token, pulls, requests, faults, env: { GITHUB_API_URL: api, GITHUB_TOKEN: token } };
}
