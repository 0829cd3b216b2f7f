import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { SERVICES, startFleet } from '../support/fleet.js';

const WORKERS = ['worker-1', 'worker-2', 'worker-3'];
const REMOTE = 'git://remote/app.git';
const CARDS = 100;

// Gathers all that it can read where a token could be. The first try at VP-50 waits to be killed.
const AGENT = `
if [ "$VP_TASK_KEY" = VP-50 ] && [ ! -e begun ]; then touch begun; echo Waiting; sleep 600; fi
if [ "$VP_TASK_KEY" = VP-50 ] || [ "$VP_TASK_KEY" = VP-1 ]; then
  { env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; find /home /etc /run /tmp -type f -size -999k -exec cat {} +; } >seen 2>/dev/null
fi
echo "$VP_TASK_KEY" >>work.txt && git add -A && git commit -qm "$VP_TASK_KEY"`;

const SERVE_GIT = `
git init -q -b main start && git -C start commit -q --allow-empty -m Start && git clone -q --bare start app.git &&
exec git daemon --export-all --enable=receive-pack --base-path=.`;

test('three workers in containers deliver each of 100 cards once, though one is killed, and hide their token', {
  timeout: 600_000,
}, async (context) => {
  const { docker, run, isHealthy, deploy, write } = await startFleet(context);
  const until = (look) => expect.poll(look, { timeout: 500_000, interval: 1000 });
  const vp = (...args) => docker('exec', 'board', 'vp', 'board', ...args);
  const git = (...args) => docker('exec', 'remote', 'git', '-C', 'app.git', ...args);
  const settings = parse(readFileSync(join(deploy, 'worker.yaml'), 'utf8'));
  const agents = { mine: { command: ['sh', '-c', AGENT] } };
  write(join(deploy, 'worker.yaml'), stringify({ ...settings, allowedRemotes: [REMOTE], agents }));

  await run('board', {
    how: ['--detach', '--name=remote', '--entrypoint=sh'],
    volumes: ['/home/vp'],
    command: ['-c', SERVE_GIT],
  });
  await run('board');
  await until(() => isHealthy('board')).toBe(true);
  const plan = `seq -f '- [ ] Card %g' ${CARDS} | vp board import - --project VP --remote ${REMOTE}`;
  await docker('exec', 'board', 'sh', '-c', plan);
  const token = await vp('token', 'create', 'workers', '--project', 'VP');
  const environment = [...SERVICES['worker-1'].environment, `VP_BOARD_TOKEN=${token}`];
  const command = SERVICES['worker-1'].command.map((word) => (word.includes('VP_AGENT') ? 'mine' : word));

  // Each of the two things that a worker is allowed is needed.
  for (const needed of ['seccomp', 'systempaths']) {
    const security_opt = SERVICES['worker-1'].security_opt.filter((option) => !option.startsWith(needed));
    const without = run('worker-1', { how: ['--rm'], environment, command: [...command, '--dry-run'], security_opt });
    await expect(without).rejects.toMatchObject({ code: 3, stderr: expect.stringContaining('bwrap') });
  }

  await Promise.all(WORKERS.map((name) => run(name, { environment, command })));
  const logs = () => Promise.all(WORKERS.map((name) => docker('logs', name)));
  const holder = async () => WORKERS[(await logs()).findIndex((log) => /Claimed VP-50:/.test(log))];
  await until(holder).toBeDefined();
  const victim = await holder();
  await until(() => docker('exec', victim, 'find', '/home/vp', '-name', 'begun')).not.toBe('');
  expect(await isHealthy(victim)).toBe(true);
  expect(await docker('exec', victim, 'cat', '/proc/1/environ')).toContain(token);
  await docker('kill', victim);
  await docker('start', victim);

  const handedOver = async () => (await logs()).join('\n').match(/(?<=Handed )VP-\d+(?= over)/g);
  await until(async () => (await handedOver()).length).toBeGreaterThanOrEqual(CARDS);
  const keys = Array.from({ length: CARDS }, (_, index) => `VP-${index + 1}`).sort();
  expect((await handedOver()).sort()).toEqual(keys);
  for (const log of await logs()) expect(log).toMatch(/Handed VP-/);

  const cards = JSON.parse(await vp('list', 'VP', '--json'));
  expect(cards.filter(({ column }) => column !== 'review')).toEqual([]);
  const branches = (await git('for-each-ref', '--format=%(refname:short) %(objectname)')).split('\n');
  expect(branches.filter((line) => !line.startsWith('main ')).sort()).toEqual(
    cards.map(({ branchName, headSha }) => `${branchName} ${headSha}`).sort(),
  );
  expect((await git('log', '--all', '--format=%s')).match(/^VP-\d+$/gm).sort()).toEqual(keys);
  for (const { key, headSha } of cards.filter(({ key }) => ['VP-1', 'VP-50'].includes(key))) {
    const seen = await git('show', `${headSha}:seen`);
    expect([seen.includes(`VP_TASK_KEY=${key}`), seen.includes(token)]).toEqual([true, false]);
  }
});
