import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/scratch.js';
import { automated, LISTEN } from './rig.js';

test('a forever watch has one follow-up at a time, and is armed again five seconds after it', async () => {
  const shop = await automated();
  const [turn, waiter] = [shop.gate('turn'), shop.gate('waiter')];
  shop.setScript(`${LISTEN}; ${turn.wait}`);
  const id = await shop.add('watch', '--forever', '--shell', `${waiter.wait}; echo "after $VP_WATCH_LAST_DELIVERY"`);
  await waiter.reached();
  expect((await shop.view('watch', id)).phase).toBe('armed');
  waiter.open();
  await turn.reached();

  await shop.setClock(shop.now() + 3_600_000);
  for (const verb of ['pause', 'resume']) await shop.cli(['watch', verb, id]);
  expect((await shop.view('watch', id)).phase).toBe('following up');
  turn.open();
  await waiter.reached();
  const [, followUp, second] = shop.store.all('SELECT startedAt, finishedAt FROM runs ORDER BY rowid');
  expect(Date.parse(second.startedAt) - Date.parse(followUp.finishedAt)).toBeGreaterThanOrEqual(5000);
  waiter.open();
  await turn.reached();
  expect(shop.messages(id)).toEqual(['after 0', 'after 1']);
});

test('a lasting state trips the breaker at its sixth event, with one repair, until it is resumed', async () => {
  const shop = await automated();
  const id = await shop.add('watch', '--forever', '--message', 'Red', '--shell', 'head -c 3000 /dev/zero | tr "\\0" x');
  for (let events = 1; events <= 5; events++) {
    await shop.settled(id, events);
    // The wait before it is armed again passes, on the clock that the breaker reads.
    await shop.setClock(Math.max(Date.parse(shop.row(id).nextAt ?? 0), shop.now()));
  }
  expect((await shop.settled(id, 6)).map(({ cause }) => cause)).toEqual([...Array(5).fill('event'), 'repair']);
  expect(shop.row(id)).toMatchObject({ state: 'paused', deliveries: 5 });
  expect(shop.messages(id)[5]).toMatch(/6 events within 60 seconds.*came at: (2030\S+\s+){6}.*\nx{2000}\n.*Repair/s);
  expect(shop.notices()).toEqual([expect.stringContaining(`vp watch resume ${id}`)]);

  await shop.cli(['watch', 'resume', id]);
  expect((await shop.settled(id, 7))[6].cause).toBe('event');
});

test('events that are further apart never trip it', async () => {
  const shop = await automated();
  const id = await shop.add('watch', '--forever', '--', 'true');
  for (let events = 1; events <= 7; events++) {
    await shop.settled(id, events);
    await shop.setClock(shop.now() + 13_000);
  }
  expect(shop.row(id).state).toBe('active');
});

test('64 with either marker is quiet, and every other ending stops the watch and tells its agent', async () => {
  const shop = await automated();
  const add = (script, ...flags) => shop.add('watch', '--retry-delay', '0', '-m', 'Act', ...flags, '--shell', script);
  const twice = (then) => `[ -e "$VP_WATCH_DIR/seen" ] && exit 0; touch "$VP_WATCH_DIR/seen"; ${then}`;
  for (const marker of ['echo "vp-watch: no-event" >&2', 'echo "avibe-watch: no-event"']) {
    const id = await add(`${marker}; exit 64`);
    await shop.reaches(id, 'finished');
    expect(shop.firings(id)).toEqual([]);
  }
  for (const id of [
    await add(twice('echo "vp-watch: no-event"; exit 64'), '--forever'),
    await add(twice('exit 2'), '--retry-exit-code', '1', '--retry-exit-code', '2'),
    await add(twice('sleep 600'), '--timeout', '1', '--retry-exit-code', '124'),
  ]) {
    expect((await shop.settled(id, 1))[0].cause).toBe('event');
    await shop.cli(['watch', 'remove', id]);
  }
  expect(shop.notices()).toEqual([]);

  for (const [id, how] of [
    [await add('echo "usage: check" >&2; exit 64', '--forever'), /code 64, without the line.*usage: check/s],
    [await add('exit 75', '--retry-exit-code', '1'), /code 75/],
    [await add('sleep 600', '--timeout', '0.2'), /timed out after 0.2s/],
    [await add('no-such-program'), /code 127/],
  ]) {
    await shop.settled(id, 1);
    expect([shop.row(id).state, shop.messages(id)]).toEqual(['failed', [expect.stringMatching(how)]]);
  }
  expect(shop.notices()).toHaveLength(4);
});

test('a vanished directory stops a watch', async () => {
  const shop = await automated();
  shop.write('home/src/app/doomed/file', '');
  const id = await shop.add('watch', '--cwd', 'doomed', '--retry-delay', '0', '--shell', 'rm -r "$PWD"; exit 75');
  await shop.reaches(id, 'failed');
  expect(shop.row(id).reason).toContain('doomed is gone');
});

test('a lifetime survives a restart, and ends the waiter', async () => {
  const shop = await automated();
  const gate = shop.gate();
  const id = await shop.add('watch', '--lifetime-timeout', '30d', '--timeout', '0', '--shell', gate.wait);
  await gate.reached();
  await shop.cli(['daemon', 'stop']);
  await shop.setClock('2030-02-05T08:00Z');
  await shop.cli(['daemon', 'start']);
  await gate.reached();
  expect([shop.row(id).state, shop.notices()]).toEqual(['active', []]);
  await shop.setClock('2030-02-06T09:00Z');
  expect(await shop.settled(id, 1)).toMatchObject([{ cause: 'lifetime' }]);
  expect(shop.messages(id)).toEqual([expect.stringContaining('end of its lifetime')]);
  await shop.until(() => !shop.store.get("SELECT 1 FROM runs WHERE status = 'running'"));
});

test.for(['pause', 'remove', 'update', 'cancel', 'kill -9'])('a waiter and its children die at %s', async (ending) => {
  const shop = await automated();
  const [line, gate] = [shop.lifeline(), shop.gate()];
  const id = await shop.add('watch', '--shell', `${line.hold}; sleep 600 & ${gate.wait}`);
  await gate.reached();
  if (ending === 'kill -9') await shop.killDaemon();
  else if (ending === 'cancel') await shop.cli(['task', 'cancel', shop.row(id).waiterRunId]);
  else await shop.cli(['watch', ending, id, ...(ending === 'update' ? ['--', 'sleep', '600'] : [])]);
  await line.dead;
  if (ending === 'cancel') await shop.reaches(id, 'paused');
  expect([shop.firings(id), shop.notices()]).toEqual([[], []]);
  if (ending === 'kill -9') expect((await shop.attempt(['watch', 'list'])).stderr).toContain('daemon is not running');
  if (ending !== 'remove') return;
  await shop.daemonLeaves();
  expect(existsSync(`${shop.stateDir}/watches/${id}`)).toBe(false);
});

test.for(['pause', 'kill -9'])("a waiter's children that left its process group die at %s", async (ending) => {
  const shop = await automated();
  const [line, gate] = [shop.lifeline(), shop.gate()];
  const stray = shop.write('stray.sh', `trap '' TERM; ${gate.wait}`);
  const id = await shop.add('watch', '--shell', `${line.hold}; setsid sh ${stray} & timeout 600 sleep 600; true`);
  await gate.reached();
  await (ending === 'pause' ? shop.cli(['watch', 'pause', id]) : shop.killDaemon());
  await line.dead;
  expect(shop.firings(id)).toEqual([]);
});

test("a broken waiter's agent is not told a person's command line", async () => {
  const shop = await automated();
  const id = await shop.add('watch', '--shell', 'TOKEN=zebra sh -c "exit 3"');
  await shop.settled(id, 1);
  expect(shop.messages(id)).toEqual([expect.stringContaining('exited with code 3')]);
  expect(shop.messages(id)[0]).not.toContain('zebra');
});

test('a flood from a waiter reaches the agent as its start and its end', async () => {
  const shop = await automated();
  const id = await shop.add('watch', '--', 'seq', '2000000');
  await shop.settled(id, 1);
  expect(shop.messages(id)[0]).toMatch(/^1\n2\n.{1,9000}characters omitted.{1,20000}\n2000000$/s);
});

test('a follow-up steers the live turn of its session', async () => {
  const shop = await automated();
  const turn = await shop.create(['stub', 'stub: steer-then-finish']);
  await shop.start(['task', 'logs', turn.id, '--follow']).until(/Waiting for a message/);
  const id = await shop.add('watch', '--session-id', turn.sessionId, '--', 'echo', 'CI is green');
  await shop.ended(turn.id);
  expect(await shop.cli(['task', 'logs', turn.id])).toContain('Heard: CI is green');
  expect(await shop.settled(id, 1)).toMatchObject([{ status: 'completed' }]);
});

test('the waiter in the docs reports each new commit once, and again if the daemon never took it', async () => {
  const shop = await automated();
  const example = /```sh\n(cd "\$VP_WATCH_DIR".*?)```/s.exec(
    readFileSync(`${PROJECT_ROOT}/docs/automation.md`, 'utf8'),
  )[1];
  const [waiter, gate] = [shop.write('waiter.sh', example.replace(/https:\S+/, shop.repo)), shop.gate()];
  const id = await shop.add('watch', '--forever', '--retry-delay', '0', '--shell', `sh ${waiter} && ${gate.wait}`);
  await gate.reached();
  await shop.killDaemon();
  await shop.cli(['daemon', 'start']);
  const heads = [];
  for (const count of [1, 2]) {
    await gate.reached();
    heads.push(shop.g('ls-remote', '.', 'main'));
    gate.open();
    await shop.settled(id, count);
    await shop.setClock(shop.now() + 5000);
    await shop.until(() =>
      shop.store.get('SELECT 1 FROM runs WHERE id = ? AND exitCode = 75', shop.row(id).waiterRunId),
    );
    if (count === 1) shop.g('commit', '--allow-empty', '-qm', 'More');
  }
  expect(shop.messages(id)).toEqual(heads);
});
