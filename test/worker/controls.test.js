import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

/** A worker whose agent has written a draft and now waits at a gate. */
async function midRun({ args = [], ...options } = {}) {
  const shop = await workshop(options);
  const [gate, line] = [shop.gate(), shop.lifeline()];
  shop.setScript(`${line.hold}; setsid nohup sleep 600 & echo draft > draft.txt; ${gate.wait}; ${COMMIT}`);
  await shop.plan();
  const worker = shop.startWork(['--name', 'night', ...args]);
  await gate.reached();
  return { shop, gate, line, worker };
}

describe.each([
  ['the embedded board', undefined],
  ['a remote board', { heartbeatSeconds: 1 }],
])('on %s', (_, remote) => {
  test('the board shows the worker with its task and step', async () => {
    const { shop } = await midRun({ remote });
    await shop.board?.waitFor(({ body, status }) => body?.step === 'agent_running' && status === 200);

    const { workers } = JSON.parse(await shop.cli(['board', 'workers', '--json']));

    expect(workers).toMatchObject([
      { name: 'night', agent: 'mine', status: 'working', taskKey: 'VP-1', step: 'agent_running' },
    ]);
  });

  test('a cancel ends the run, keeps its work, hands nothing over, and is not taken again', async () => {
    const { shop, line, worker } = await midRun({ remote });

    await shop.cli(['board', 'cancel', 'VP-1']);

    expect((await worker.done).code).toBe(0);
    await line.dead;
    const { card, reports } = await shop.show();
    expect(card).toMatchObject({ column: 'planned', attempts: 0 });
    expect(reports).toMatchObject([{ outcome: 'cancelled' }]);
    expect(shop.g('show', 'vp-1:draft.txt')).toBe('draft');
    expect(shop.starts()).toEqual(['VP-1']);
  });

  test('a stop ends the run, gives the card back uncounted and signs off', async () => {
    const { shop, worker } = await midRun({ remote, args: ['--poll', '1h'] });

    await shop.cli(['board', 'stop', 'night']);

    expect(await worker.done).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Signed off: Stopped from the board'),
    });
    const { card, history, reports } = await shop.show();
    expect(card).toMatchObject({ column: 'planned', attempts: 0 });
    expect([history[0].kind, reports.map(({ outcome }) => outcome)]).toEqual(['released', ['cancelled']]);
  });

  test('a pause lets the task finish and holds the next one until the resume', async () => {
    const { shop, gate, worker } = await midRun({ remote, args: ['--poll', '1h', '--max', '2'] });
    await shop.plan();

    await shop.cli(['board', 'pause', '--reason', 'Freeze']);
    gate.open();
    await worker.until(/is paused: Freeze/);
    await shop.board?.waitFor(({ body, status }) => body?.status === 'paused' && status === 200);
    expect([(await shop.show('VP-1')).card.column, (await shop.show('VP-2')).card.column]).toEqual([
      'review',
      'planned',
    ]);

    await shop.cli(['board', 'resume']);
    gate.open();
    expect((await worker.done).stdout).toContain('Handed VP-2 over');
  });
});

test('a cancel that only the hand-over reveals still hands nothing over', async () => {
  const { shop, gate, worker } = await midRun({ remote: true });
  shop.board.fail(/heartbeat/, { status: 503 }, Number.POSITIVE_INFINITY);

  shop.board.call('POST', '/api/board/VP-1/cancel', {});
  gate.open();
  await worker.done;

  expect(await shop.show()).toMatchObject({ card: { column: 'planned' }, reports: [{ outcome: 'cancelled' }] });
});

test('heartbeats go on while the agent is silent, and renew the lease', async () => {
  const { shop } = await midRun({ remote: true });

  const beat = await shop.board.waitFor(({ body }) => body?.step === 'agent_running', 2);

  expect(beat.body).toMatchObject({ status: 'working', leaseSeconds: 600 });
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])(
  '%s stops the worker, saves the work and leaves no process',
  async (signal) => {
    const { shop, line, worker } = await midRun({ args: ['--poll', '1h'] });

    worker.child.kill(signal);

    expect((await worker.done).code).toBe(130);
    await line.dead;
    expect(await shop.show()).toMatchObject({
      card: { column: 'planned', attempts: 0 },
      reports: [{ outcome: 'cancelled' }],
    });
    expect(shop.g('show', 'vp-1:draft.txt')).toBe('draft');
  },
);

test('a polling worker starts on a card the moment it is planned', async () => {
  const shop = await workshop();
  await shop.plan('Parked', '--column', 'ready');
  const worker = shop.startWork(['--poll', '24h', '--once']);
  await worker.until(/waiting for one/);

  await shop.cli(['board', 'move', 'VP-1', 'planned']);

  expect((await worker.done).stdout).toContain('Handed VP-1 over');
});

test('a polling worker takes a cancelled card again once somebody has changed it', async () => {
  const { shop, gate, worker } = await midRun({ args: ['--poll', '24h', '--max', '2'] });
  await shop.cli(['board', 'cancel', 'VP-1']);
  await worker.until(/waiting for one/);

  gate.open();
  await shop.cli(['board', 'edit', 'VP-1', '--details', 'Better words']);

  expect((await worker.done).stdout).toContain('Handed VP-1 over');
});

test('a second worker on the profile waits its turn, the lock file names the holder, and --parallel does not wait', async () => {
  const { shop, gate, worker } = await midRun({ args: ['--once'] });
  await shop.plan();
  await shop.plan();
  expect(readFileSync(join(shop.configDir, 'locks/board-work-default.lock'), 'utf8')).toBe(
    `night (pid ${worker.child.pid})\n`,
  );

  const second = shop.startWork(['--name', 'second', '--once']);
  await second.until(/Waiting for night/);
  expect((await shop.work(['--agent', 'stub', '--once', '--parallel'])).stdout).toContain('Handed VP-2 over');
  expect((await shop.show('VP-3')).card.column).toBe('planned');

  worker.child.kill('SIGKILL');
  await gate.reached();
  gate.open();
  expect((await second.done).stdout).toContain('Handed VP-3 over');
});

test('a second --once of the same name says so and exits 0; any other second worker is an error', async () => {
  const { shop } = await midRun();

  const cron = await shop.work(['--name', 'night', '--once']);
  const other = await shop.work(['--name', 'night']);

  expect(cron).toMatchObject({ code: 0, stdout: expect.stringContaining('running here already') });
  expect(other).toMatchObject({ code: 1, stderr: expect.stringContaining('--name') });
  expect(shop.starts()).toEqual(['VP-1']);
});

test('--quiet prints nothing on an idle night, and the endings on a busy one', async () => {
  const shop = await workshop();
  await shop.plan();

  expect((await shop.work(['--once', '--quiet'])).output).toMatch(
    /Claimed VP-1.*\n.*Handed VP-1 over.*\n.*Handed over 1/,
  );
  expect(await shop.work(['--once', '--quiet'])).toMatchObject({ code: 0, output: '' });
});
