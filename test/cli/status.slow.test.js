import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { socketOf } from '../../src/store/owners.ts';
import { reach } from '../../src/store/sockets.ts';
import { inside } from '../support/inside.js';
import { scratch } from '../support/scratch.js';
import { workshop } from '../support/workshop.js';
import { office, script } from '../tasks/office.js';
import { automated } from '../triggers/rig.js';

test('a new machine has nothing to show', async () => {
  expect(await scratch().ok(['status'])).toBe(
    'The daemon is not running.\nNothing is running, waiting or scheduled.\n',
  );
});

test('status shows what waits and why, and says once that the daemon is gone', async () => {
  const shop = await office();
  await shop.cli(['schedule', 'add', '--cron', '0 0 29 2 *', '--name', 'leap', '--', 'true']);
  await shop.cli(['watch', 'add', '--name', 'broken', '--card', 'Look', '--shell', 'exit 9']);
  const asking = await shop.create(['mine', script(`vp tool ask '{"text": "Which \\u001b[2Jone?"}'`)]);
  const next = await shop.create(['--session-id', asking.sessionId, '--queue', 'And then']);
  await shop.until(() => shop.store.get('SELECT 1 FROM requests LIMIT 1 OFFSET 1'));
  await shop.reaches(next.id, 'waiting NOT NULL');
  const status = await shop.json(['status']);
  expect(status).toMatchObject({
    daemon: { pid: (await shop.daemon()).pid },
    runs: [
      { id: asking.id, status: 'running' },
      { id: next.id, status: 'queued', waiting: expect.any(String) },
    ],
    requests: [{ kind: 'question', text: 'Which one?' }, { kind: 'notice' }],
    schedules: [{ name: 'leap', nextAt: expect.stringContaining('-02-2') }],
    watches: [],
    anomalies: [{ code: 'trigger_failed' }],
    truncated: [],
  });
  await shop.cli(['daemon', 'stop']);
  const { daemon, anomalies } = await shop.json(['status']);
  expect(daemon).toBe(null);
  expect(anomalies.map(({ code }) => code)).toEqual(['daemon_unavailable', 'trigger_failed']);
});

test('a long list is cut, and says so', async () => {
  const shop = await office();
  const sql = "INSERT INTO runs (id, kind, title, status, queued) VALUES (?, 'agent', 'mine', 'queued', 1)";
  for (let n = 0; n < 150; n++) shop.store.run(sql, `run-${n}`);
  const { runs, truncated } = await shop.json(['status']);
  expect([runs.length, runs[0].id, truncated]).toEqual([100, 'run-0', ['runs']]);
  expect(await shop.ok(['status'])).toMatch(/Runs \(over 100\)\n(.*\n){11}More: vp task list\n$/);
});

test('a usage limit shows as a pause with its end', async () => {
  const shop = await workshop();
  await shop.plan();
  await shop.work(['--agent', 'stub', '--once'], { env: { VP_STUB_SCRIPT: 'usage-limit', VP_STUB_EXIT: '1' } });
  const [pause] = (await shop.json(['status'])).pauses;
  expect(pause).toMatchObject({ kind: 'login', what: 'stub in profile default' });
  expect(Date.parse(pause.until)).toBeGreaterThan(Date.now());
});

test("a remote board's workers are shown, and its run sees no embedded project of the same key", async () => {
  const shop = await workshop({ remote: true });
  const embedded = { cwd: shop.repo, env: { VP_CONFIG_DIR: `${shop.root}/no-config` } };
  await shop.ok(['board', 'add', 'An embedded card', '--project', 'VP'], embedded);
  const run = await inside(shop);
  expect((await run.json('vp status --json')).workers).toMatchObject([{ project: 'VP', agent: 'mine' }]);
  expect(await run.ok('vp query --sql "select title from tasks"')).toBe('No rows.\n');
  expect(await run.ok('vp tool current')).toContain('The open card');
  await run.leave();
});

test('a board that never answers is an anomaly, and not the end of the status', async () => {
  const silent = createServer(() => {}).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  onTestFinished(() => silent.close().closeAllConnections());
  const env = { VP_BOARD_URL: `http://127.0.0.1:${silent.address().port}`, VP_BOARD_TOKEN: 'dummy-token' };
  expect((await scratch({ env }).json(['status'])).anomalies).toMatchObject([
    { code: 'board_unreachable', text: expect.stringContaining('did not answer in 3s') },
  ]);
});

test('two agents in one folder are a conflict, and a message that joined a turn is not', async () => {
  const shop = await office();
  const hold = shop.gate();
  const live = await shop.create(['mine', script(hold.wait)]);
  await hold.reached();
  const twin = `INSERT INTO runs (id, kind, title, status, owner, workspace, turnRunId)
    SELECT ?, kind, title, status, owner, workspace, ? FROM runs WHERE id = ?`;
  shop.store.run(twin, 'joined', live.id, live.id);
  expect(await anomaliesOf(shop)).toEqual([]);
  shop.store.run(twin, 'rival', null, live.id);
  expect(await anomaliesOf(shop)).toEqual([`workspace_conflict ${live.id}`, 'workspace_conflict rival'].sort());
});

test('a run whose owner is suspended, with a full socket, is neither dead nor known to be alive', async () => {
  const shop = await office();
  const file = socketOf(shop.store, 'asleep');
  mkdirSync(dirname(file), { recursive: true });
  const listen =
    "net.createServer().listen({ path: process.argv[1], backlog: 1 }, () => { fs.writeSync(1, 'up'); process.kill(process.pid, 'SIGSTOP'); })";
  const owner = spawn(process.execPath, ['-e', listen, basename(file)], { cwd: dirname(file) });
  onTestFinished(() => void owner.kill('SIGKILL'));
  await once(owner.stdout, 'data');
  for (let socket = await reach(file); socket !== 'busy'; socket = await reach(file)) socket.destroy();
  shop.store.run(
    "INSERT INTO runs (id, kind, title, status, owner) VALUES ('held', 'agent', 'mine', 'running', 'asleep')",
  );
  expect(await shop.json(['status'])).toMatchObject({
    runs: [{ id: 'held' }],
    anomalies: [{ code: 'run_ownership_unknown', id: 'held' }],
  });
});

test('a killed worker is offline once it has been silent for long enough', async () => {
  const shop = await automated();
  const { worker } = await inside(shop);
  const [{ name }] = (await shop.json(['status'])).workers;
  worker.child.kill('SIGKILL');
  await worker.done;
  expect(await anomaliesOf(shop)).not.toContain(`worker_offline ${name}`);
  await shop.setClock(shop.now() + 3_600_000);
  expect(await anomaliesOf(shop)).toContain(`worker_offline ${name}`);
});

test('an ending that the board has not taken is an anomaly after a minute, until it is delivered', async () => {
  const shop = await automated({ remote: true });
  const run = await inside(shop);
  const mend = shop.board.fail(/^(POST|PATCH)/, { status: 503 }, Number.POSITIVE_INFINITY);
  void run.leave();
  await shop.until(() => shop.store.get("SELECT 1 FROM attempts WHERE entry ->> 'ending' NOTNULL"));
  run.worker.child.kill('SIGKILL');
  await run.worker.done;
  expect(await anomaliesOf(shop)).not.toContain('report_undelivered VP-1');
  await shop.setClock(shop.now() + 61_000);
  expect(await anomaliesOf(shop)).toContain('report_undelivered VP-1');
  mend();
  await shop.work();
  expect(await anomaliesOf(shop)).not.toContain('report_undelivered VP-1');
});

async function anomaliesOf(shop) {
  return (await shop.json(['status'])).anomalies.map(({ code, id }) => `${code} ${id}`).sort();
}
