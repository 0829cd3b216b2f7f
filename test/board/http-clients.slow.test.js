// Every HTTP client, against a TLS server with a private CA, directly and through a proxy. All of it is on loopback.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { issue, startIssues } from '../support/github-issues.js';
import { startHttpBoard } from '../support/http-board.js';
import { needPrograms } from '../support/sandboxes.js';
import { workshop } from '../support/workshop.js';

// It reaches loopback, yet is not among the names that never go through a proxy.
const DIRECT = '0.0.0.0';
// Only the proxy knows it.
const BEHIND_PROXY = 'service.test';

/** Each starts its plain server, and returns it with the function that makes vp call it at another address. */
const CLIENTS = {
  async board(shop) {
    const board = await startHttpBoard({ prefix: '/kanban' });
    onTestFinished(board.close);
    const call = (base, env) =>
      shop.vp(['board', 'list'], { env: { ...env, VP_BOARD_URL: `${base}/kanban/`, VP_BOARD_TOKEN: board.token } });
    return { url: board.url, call };
  },
  async GitHub(shop) {
    const github = await startIssues([issue(1)]);
    const args = ['board', 'import', '--github', 'acme/app', '--label', 'agent', '--project', 'VP', '--dry-run'];
    const call = (base, env) => shop.vp(args, { env: { ...env, ...github.env, GITHUB_API_URL: `${base}/` } });
    return { url: github.env.GITHUB_API_URL, call };
  },
  async webhook(shop) {
    const port = await listen(createServer((incoming, response) => incoming.resume().on('end', () => response.end())));
    async function call(base, env) {
      shop.configure({ notify: { webhook: `${base}/hook` } });
      await shop.plan();
      const result = await shop.work([], { env });
      return { ...result, code: result.output.includes('notify.webhook failed') ? 1 : result.code };
    }
    return { url: `http://127.0.0.1:${port}`, call };
  },
};

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

async function rig(context, client) {
  needPrograms(context, 'openssl');
  const shop = await workshop();
  const { url, call } = await CLIENTS[client](shop);
  const make = (name, ...more) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
    shop.run('openssl', ['req', '-x509', ...key, '-subj', `/CN=${name}`, '-out', `${name}.pem`, ...more]);
  };
  make('ca');
  make('server', '-CA', 'ca.pem', '-CAkey', 'ca.key', '-addext', `subjectAltName=DNS:${BEHIND_PROXY},IP:${DIRECT}`);
  const [key, cert] = ['server.key', 'server.pem'].map((file) => readFileSync(join(shop.home, file)));

  const [served, tunnels] = [[], []];
  const port = await listen(
    createSecureServer({ key, cert }, (incoming, response) => {
      const { method, headers, url: path } = incoming;
      served.push(path);
      const onward = request({ host: '127.0.0.1', port: new URL(url).port, method, path, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      );
      incoming.pipe(onward.on('error', () => response.destroy()));
    }),
  );
  const proxy = createServer().on('connect', ({ url: target, headers }, socket) => {
    tunnels.push({ target, login: headers['proxy-authorization'], token: headers.authorization });
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const trust = { NODE_EXTRA_CA_CERTS: join(shop.home, 'ca.pem') };
  return {
    call,
    served,
    tunnels,
    trust,
    direct: `https://${DIRECT}:${port}`,
    proxy: `127.0.0.1:${await listen(proxy)}`,
  };
}

describe.for(Object.keys(CLIENTS))('the %s client', (client) => {
  test('trusts a private CA only when told to, and says how', async (context) => {
    const { call, served, trust, direct } = await rig(context, client);
    expect(await call(direct, {})).toMatchObject({ code: 1, output: expect.stringContaining('NODE_EXTRA_CA_CERTS') });
    expect(served).toEqual([]);
    expect(await call(direct, trust)).toMatchObject({ code: 0 });
    expect(served).not.toEqual([]);
  });

  test('tunnels through HTTPS_PROXY, however it is spelled', async (context) => {
    const { call, tunnels, trust, proxy } = await rig(context, client);
    for (const [variables, login] of [
      [{ HTTPS_PROXY: `http://me:p%40ss@${proxy}/` }, `Basic ${btoa('me:p@ss')}`],
      [{ https_proxy: proxy, NO_PROXY: 'other.test' }, undefined],
    ]) {
      expect(await call(`https://${BEHIND_PROXY}`, { ...trust, ...variables })).toMatchObject({ code: 0 });
      expect(tunnels.splice(0)[0]).toEqual({ target: `${BEHIND_PROXY}:443`, login, token: undefined });
    }
  });

  test('goes round the proxy for a host in NO_PROXY', async (context) => {
    const { call, served, tunnels, trust, direct, proxy } = await rig(context, client);
    const env = { ...trust, HTTPS_PROXY: `http://${proxy}`, NO_PROXY: `.other.test, ${DIRECT}` };
    expect(await call(direct, env)).toMatchObject({ code: 0 });
    expect([tunnels.length, served.length > 0]).toEqual([0, true]);
  });
});
