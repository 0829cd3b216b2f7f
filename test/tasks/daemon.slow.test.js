import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { departure } from '../../src/runs/daemon/departure.ts';
import { commit, office, script } from './office.js';

async function kill(shop) {
  const post = await shop.daemon();
  if (!post) return;
  process.kill(post.pid, 'SIGKILL');
  await departure(shop.store, post.owner);
}

test('commands that come together start one daemon, and a permanent one takes over from it', async () => {
  const shop = await office();
  const gate = shop.gate();
  await shop.finish(['mine', 'Nothing']);
  await shop.settled();
  const runs = await Promise.all([1, 2, 3].map(() => shop.create(['mine', script(gate.wait), '--parallel'])));
  for (const _ of runs) await gate.reached();
  const onDemand = await shop.daemon();
  expect(await Promise.all(runs.map(({ id }) => shop.status(id)))).toMatchObject(
    runs.map(() => ({ owner: onDemand.owner })),
  );

  const permanent = shop.start(['daemon']);
  await permanent.until(/Taking over/);
  for (const _ of runs) gate.open();
  await permanent.until(/The daemon is up/);

  for (const { id } of runs) expect(await shop.status(id)).toMatchObject({ status: 'completed' });
  expect(await shop.json(['daemon', 'status'])).toMatchObject({
    running: true,
    pid: permanent.child.pid,
    onDemand: false,
  });
  expect(await shop.vp(['daemon'])).toMatchObject({ code: 1, stderr: expect.stringContaining('running already') });
  permanent.child.kill('SIGTERM');
  expect((await permanent.done).code).toBe(0);
  expect(readFileSync(join(shop.stateDir, 'daemon.log'), 'utf8')).toContain(`Run ${runs[0].id}: completed`);
});

test('a stopped daemon saves the turn, and the next one carries it on', async () => {
  const shop = await office();
  const gate = shop.gate();
  const { id, branch } = await shop.create([
    'mine',
    script(`[ -f half ] || { echo saved > half; ${gate.wait}; }`, 'cat half'),
  ]);
  await gate.reached();

  expect(await shop.cli(['daemon', 'stop'])).toContain('It left 1 run queued');

  expect(shop.g('show', `${branch}:half`)).toBe('saved');
  expect(await shop.vp(['task', 'logs', id, '--follow'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('vp daemon start'),
  });
  await shop.cli(['daemon', 'start']);
  expect(await shop.ended(id)).toMatchObject({ status: 'completed', result: 'saved' });
  expect(shop.promptOf(id)).toContain('A turn was interrupted');
});

test('after kill -9 the agent is dead, its run has failed, its work is saved, and the queue moves on', async () => {
  const shop = await office();
  const [gate, lifeline] = [shop.gate(), shop.lifeline()];
  const { id, branch } = await shop.create([
    'mine',
    script(lifeline.hold, 'echo kept > half', 'echo Working', gate.wait),
  ]);
  const next = await shop.create(['mine', script('true')]);
  await shop.reaches(id, "stage = 'heard'");
  const follower = shop.start(['task', 'logs', next.id, '--follow']);
  await follower.until(/It is waiting: another run/);

  await kill(shop);

  await lifeline.dead;
  expect((await follower.done).stdout).toBe('[Run completed]\n');
  expect(await shop.settled()).toMatchObject([
    { status: 'failed', detail: 'The daemon died during this run.' },
    { status: 'completed' },
  ]);
  expect(shop.g('show', `${branch}:half`)).toBe('kept');
  expect(await shop.json(['inbox', 'list'])).toMatchObject([{ kind: 'notice', text: expect.stringContaining(id) }]);
});

test("a key that the running daemon lacks is refused with the fix, and the first shell's profile is not passed on", async () => {
  const providers = { local: { baseUrl: 'http://127.0.0.1:9', keyEnv: 'LOCAL_KEY' } };
  const shop = await office({ config: { providers } });
  await shop.cli(['profile', 'create', 'work']);
  await shop.cli(['daemon', 'start'], { env: { VP_PROFILE: 'work', VP_STUB_SCRIPT: 'crash' } });
  const withKey = { env: { LOCAL_KEY: 'the-key-of-this-shell' } };
  const args = ['mine', script('echo $VP_PROVIDER_KEY | tr a-z A-Z'), '--provider', 'local'];

  expect(await shop.task(args, withKey)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('started without LOCAL_KEY'),
  });
  expect(await shop.finish([...args, '-e', 'LOCAL_KEY'], withKey)).toMatchObject({ result: 'THE-KEY-OF-THIS-SHELL' });
  expect(await shop.finish(['stub', 'Try it'])).toMatchObject({ status: 'completed' });

  await shop.cli(['daemon', 'stop']);
  await shop.cli(['daemon', 'start'], withKey);
  expect(await shop.finish(args)).toMatchObject({ result: 'THE-KEY-OF-THIS-SHELL' });
  expect((await shop.task(args, { env: { LOCAL_KEY: 'another-key' } })).stderr).toContain('another value of LOCAL_KEY');
});

test('after kill -9, a silent turn and the message that was steered into it are sent once more', async () => {
  const shop = await office();
  const lead = await shop.create(['stub', 'stub: hang']);
  const steered = await shop.create(['--session-id', lead.sessionId, 'And this']);
  await shop.reaches(steered.id, "stage = 'sent'");

  await kill(shop);
  await shop.cli(['daemon', 'start']);

  expect(await shop.reaches(steered.id, "stage = 'sent' AND replays = 1")).toMatchObject({ turnRunId: lead.id });
  await kill(shop);
  expect(await shop.json(['task', 'list'])).toMatchObject([{ status: 'failed' }, { status: 'failed' }]);
});

test('through kill -9 at random points, no message or callback is lost or doubled', { timeout: 300_000 }, async () => {
  // The agent notes each message that it is given, and whether it was warned of a repeat.
  const note = `echo "$VP_RUN_ID $(grep -c 'A turn was interrupted' /tmp/prompt)" >> "$SHARED/heard"`;
  // A repeat may find its file committed already.
  const work = `${commit('$VP_RUN_ID')} --allow-empty`;
  const shop = await office({ script: `cat > /tmp/prompt; ${note}; echo Heard; ${work}` });
  const home = await shop.finish(['mine', 'Hello']);
  const sessions = [];
  for (const _ of [1, 2, 3]) sessions.push((await shop.finish(['mine', 'Hello', '--parallel'])).sessionId);
  // Counted in writes to the store, so that the points spread over the work however fast the machine is.
  const points = fc.sample(fc.record({ writes: fc.integer({ min: 0, max: 25 }), ms: fc.nat(40) }), {
    numRuns: 14,
    unbiased: true,
  });
  const sent = [];

  for (const { writes, ms } of points) {
    const send = (id) => shop.create(['--session-id', id, '--queue', 'Work', '--callback-session-id', home.sessionId]);
    sent.push(...(await Promise.all(sessions.map(send))));
    let seen = 0;
    await shop.until(() => seen++ >= writes || !shop.store.get('SELECT 1 FROM runs WHERE finishedAt IS NULL OR owed'));
    await sleep(ms);
    await kill(shop);
  }
  await shop.finish(['--session-id', home.sessionId, 'Goodbye']);

  const runs = await shop.settled();
  const heard = shop
    .read('heard')
    .trim()
    .split('\n')
    .map((line) => line.split(' '));
  const warningsOf = (id) => heard.filter(([run]) => run === id).map(([, warned]) => warned);
  const interrupted = shop.store.all("SELECT id FROM runs WHERE repeats OR status = 'failed'");
  expect(interrupted).not.toEqual([]);
  for (const { id, status, detail, branch } of runs) {
    const warnings = warningsOf(id).join();
    if (status === 'completed') expect(shop.g('show', `${branch}:${id}`)).toBe(id);
    else expect(detail).toBe('The daemon died during this run.');
    // Only a run that two crashes in a row caught at its very start can have gone unheard, and it has failed.
    const twice = status === 'failed' && shop.store.get('SELECT 1 FROM runs WHERE id = ? AND replays', id);
    expect(['0', '1', '0,1', ...(twice ? [''] : [])], id).toContain(warnings);
  }
  for (const { id } of sent)
    expect(
      runs.filter(({ callbackOf }) => callbackOf === id),
      id,
    ).toHaveLength(1);
  for (const session of sessions) {
    const order = runs.filter(({ sessionId }) => sessionId === session).map(({ id }) => id);
    const arrived = [...new Set(heard.map(([id]) => id))].filter((id) => order.includes(id));
    expect(arrived).toEqual(order.filter((id) => arrived.includes(id)));
  }
});
