import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

test('a machine with no repository serves a project to a token, until that is revoked', async () => {
  const host = scratch();
  host.write(
    'bin/xdg-open',
    '#!/bin/sh\nexec node -e "fetch(process.argv[1], { redirect: \'manual\' })" "$1"\n',
    0o755,
  );
  expect((await host.vp(['board', 'token', 'create', 'desk'])).stderr).toContain('vp board project create');
  await host.ok(['board', 'project', 'create', 'vp', 'Shop']);
  const token = (await host.ok(['board', 'token', 'create', 'desk', '--project', 'Shop'])).trim();
  const server = host.start(['board', 'serve', '--port', '0', '--open'], {
    env: { PATH: `${host.root}/bin:${host.env.PATH}` },
  });
  const [, url, port] = await server.until(/at (http:\/\/127\.0\.0\.1:(\d+))\n/);
  await server.until(/Signed in\. The link for the next time: http/);

  const login = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{"username":"admin","password":""}',
  };
  expect((await fetch(`${url}/api/auth/login`, login)).status).toBe(401);
  expect((await host.vp(['board', 'serve', '--port', port])).stderr).toContain(`Port ${port} is in use`);
  const env = { VP_BOARD_URL: url, VP_BOARD_TOKEN: token };
  await scratch().ok(['board', 'add', 'From afar'], { env });
  const stream = await fetch(`${url}/api/events`, { headers: { authorization: `Bearer ${token}` } });
  await Promise.all([stream.text(), host.ok(['board', 'token', 'revoke', 'desk'])]);
  expect(await host.ok(['board', 'token', 'list'])).toMatch(/revoked +worker +\d{4}.* VP +desk\n$/);

  server.child.kill('SIGTERM');
  expect(await server.done).toMatchObject({ code: 0, stderr: '' });
});

test('a short password is refused before anything listens', async () => {
  const { code, stderr } = await scratch().vp(['board', 'serve', '--port', '0'], {
    env: { VP_ADMIN_PASSWORD: 'admin' },
  });
  expect([code, stderr]).toEqual([1, expect.stringContaining('at least 12 characters')]);
});

test('with another board configured, the commands for projects and tokens say that they use the embedded one', async () => {
  const host = scratch();
  expect((await host.vp(['board', 'project', 'create', 'OT'])).stderr).toBe('');
  host.configure({ board: { url: 'http://board.test' } });
  for (const line of [
    'project create VP',
    'project list',
    'token create a --project VP',
    'token list',
    'token revoke a',
  ]) {
    const { code, stdout, stderr } = await host.vp(['board', ...line.split(' '), '--json']);
    expect([code, stderr], line).toEqual([0, expect.stringContaining("uses this machine's embedded board")]);
    expect(JSON.parse(stdout)).toBeTypeOf('object');
  }
});
