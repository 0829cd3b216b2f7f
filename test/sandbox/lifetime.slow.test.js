import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ENGINES, KINDS } from '../support/sandboxes.js';
import { owning, processesWith } from '../support/sandboxes-owner.js';

const uniqueSleep = () => `sleep 600.${randomInt(1e9)}`;
const containersOf = (machine, owner) =>
  machine.image ? machine.client('ps', '--all', '--quiet', `--filter=label=vp.owner=${owner}`) : '';
// A process that is not our child gives no event when it ends.
const eventually = (read) => expect.poll(read, { timeout: 60_000 });

describe.for([...KINDS, 'none'])('%s', (kind) => {
  const escaping = kind === 'none' ? '' : 'setsid';

  test('carries the streams and the exit code, and ends the children that hold them', async (context) => {
    const machine = await owning(context, kind);
    const sleep = uniqueSleep();
    const input = `\u0010\u0011 é ${'x'.repeat(300_000)}\n`;
    const script = `cat /dev/stdin; grep SigIgn /proc/self/status >/dev/stderr; ${escaping} ${sleep} & nohup ${sleep} & exit 125`;
    const result = await machine.launch(script, { host: { input }, launch: { owner: sleep } });
    expect(result.stdout === input).toBe(true);
    expect(result.stderr).toMatch(/^SigIgn:\s+0+\n$/);
    expect(result.exit).toEqual({ code: 125 });
    expect([processesWith(sleep), containersOf(machine, sleep)]).toEqual([[], '']);
  });

  test('terminate lets the command clean up, and kill ends one that goes on', async (context) => {
    const machine = await owning(context, kind);
    const sleep = uniqueSleep();
    const script = `trap 'echo cleaning' TERM; echo ready; while :; do ${sleep} & wait; done`;
    const run = machine.begin(script, { launch: { owner: sleep } });
    await run.until(/ready/);
    run.child.kill('SIGUSR2');
    await run.until(/cleaning/);
    run.child.kill('SIGHUP');
    expect((await run.done).exit).toEqual({ code: 137, signal: 'SIGKILL' });
    expect([processesWith(sleep), containersOf(machine, sleep)]).toEqual([[], '']);
  });

  test('a run dies with an owner that is killed, whether it is running or still starting', async (context) => {
    const machine = await owning(context, kind, { ordinaryUser: true });
    const sleep = uniqueSleep();
    const script = `trap '' TERM HUP PIPE; ${escaping} ${sleep} & echo ready; ${sleep}`;
    const options = { launch: { owner: sleep, hostPorts: [4000] } };
    const run = machine.begin(script, options);
    await run.until(/ready/);
    expect(processesWith(sleep)).not.toEqual([]);
    run.child.kill('SIGKILL');
    for (const dieAfterMs of machine.image ? [0, 60] : [0, 2, 4, 8])
      await machine.launch(script, { ...options, dieAfterMs });
    await eventually(() => processesWith(sleep)).toEqual([]);
    await eventually(() => containersOf(machine, sleep)).toBe('');
  });
});

test.for(['bubblewrap', 'none'])('%s names the signal that a command died of', async (kind, context) => {
  const { launch } = await owning(context, kind);
  expect(await launch('kill -TERM $$')).toMatchObject({ stderr: '', exit: { code: 143, signal: 'SIGTERM' } });
});

test('bubblewrap keeps a descriptor that its owner inherited from the run', async (context) => {
  const { launch, write } = await owning(context, 'bubblewrap');
  const through = ['bash', '-c', `exec "$@" 99<${write('private', 'secret')}`, 'bash'];
  expect(await launch('cat /proc/self/fd/99', { host: { through } })).toMatchObject({ stdout: '', exit: { code: 0 } });
});

test('without a sandbox, the streams end although an escaped child holds them', async (context) => {
  const { launch, workspace } = await owning(context, 'none');
  const result = await launch(
    `mkfifo left; setsid sh -c 'echo $$ >pid; echo >left; exec sleep 600' & read _ <left; echo last`,
  );
  process.kill(Number(readFileSync(join(workspace, 'pid'), 'utf8')), 'SIGKILL');
  expect(result).toMatchObject({ stdout: 'last\n', exit: { code: 0 } });
});

test("without a sandbox, a run has the host's variables less the board token and git's redirections", async (context) => {
  const env = { VP_BOARD_TOKEN: 't0ken', COPY: 'Bearer s3cret', GIT_DIR: '/x', GIT_CONFIG_COUNT: '0', KEPT: 'yes' };
  const { launch, workspace } = await owning(context, 'none', { env });
  const script = 'echo "$VP_BOARD_TOKEN$COPY$GIT_DIR$GIT_CONFIG_COUNT$IS_SANDBOX|$KEPT|$ADDED|$PWD"';
  const { stdout } = await launch(script, {
    config: { board: { token: 's3cret' } },
    launch: { env: { ADDED: 'too' } },
  });
  expect(stdout).toBe(`|yes|too|${workspace}\n`);
});

test.for(ENGINES)("%s: leftovers go when their owner is dead and is this state folder's", async (kind, context) => {
  const machine = await owning(context, kind);
  const [live, dead] = [uniqueSleep(), uniqueSleep()];
  const run = machine.begin('image-tool; sleep 600', { launch: { owner: live } });
  await run.until(/from the image/);
  const [{ Config, HostConfig }] = JSON.parse(machine.client('inspect', containersOf(machine, live)));
  expect(HostConfig).toMatchObject({ Memory: 2 ** 30, PidsLimit: 500, LogConfig: { Type: 'none' } });

  const leave = (state) =>
    machine
      .client('create', '--network=none', `--label=vp.owner=${dead}`, `--label=vp.state=${state}`, machine.image)
      .slice(0, 12);
  leave(Config.Labels['vp.state']);
  const foreign = leave('another');
  await machine.choose({ deadOwners: [dead] });
  expect(containersOf(machine, dead)).toBe(foreign);
  expect(containersOf(machine, live)).not.toBe('');
  machine.client('rm', foreign);
  run.child.kill('SIGHUP');
  await run.done;
});
