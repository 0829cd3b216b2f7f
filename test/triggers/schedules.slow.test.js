import { expect, test } from 'vitest';
import { automated, LISTEN } from './rig.js';

const statuses = (firings) => firings.map(({ status }) => status);

test.for([
  ['forward', '30 2 * * *', '2030-03-10T06:00Z', '2030-03-10T07:00:00.000Z', '2030-03-11T06:30:00.000Z'],
  ['back', '30 1 * * *', '2030-11-03T04:00Z', '2030-11-03T05:30:00.000Z', '2030-11-04T06:30:00.000Z'],
])('a schedule fires once when the clocks go %s', async ([, cron, clock, dueAt, nextAt]) => {
  const shop = await automated({ clock });
  const id = await shop.add('schedule', '--cron', cron, '--timezone', 'America/New_York', '--', 'true');
  const witness = await shop.add('schedule', '--cron', '*/30 * * * *', '--', 'true');
  for (let step = 1; step <= 6; step++) {
    await shop.setClock(Date.parse(clock) + step * 1_800_000);
    await shop.settled(witness, step);
  }
  expect(await shop.settled(id, 1)).toMatchObject([{ dueAt, status: 'completed' }]);
  expect(shop.row(id).nextAt).toBe(nextAt);
});

test('a clock that is put back repeats no tick, and one that was years ahead stalls nothing', async () => {
  const shop = await automated();
  const id = await shop.add('schedule', '--cron', '0 * * * *', '--', 'true');
  await shop.setClock('2030-01-07T09:00Z');
  await shop.settled(id, 1);
  await shop.setClock('2035-01-01T00:30Z');
  expect((await shop.settled(id, 2))[1]).toMatchObject({ status: 'missed', count: 1000 });

  for (const [time, next] of [
    ['08:30', '09:00'],
    ['09:00', '10:00'],
    ['10:00', '11:00'],
  ]) {
    await shop.setClock(`2030-01-07T${time}Z`);
    await shop.until(() => shop.row(id).nextAt === `2030-01-07T${next}:00.000Z`);
  }
  expect(statuses(await shop.settled(id, 3))).toEqual(['completed', 'missed', 'completed']);
});

test('a stepped clock is noticed without a ring', async () => {
  const shop = await automated();
  const id = await shop.add('schedule', '--at', '+2d', '--', 'true');
  await shop.settled(await shop.add('schedule', '--at', '+0s', '--', 'true'), 1);
  shop.write('clock.next', String(shop.now() + 3 * 86_400_000 - Date.now()));
  shop.run('mv', [`${shop.root}/clock.next`, `${shop.root}/clock`]);
  expect(statuses(await shop.settled(id, 1))).toEqual(['completed']);
});

test('a command never overlaps itself, and a one-off waits for a run that was started by hand', async () => {
  const shop = await automated();
  const [first, second] = [shop.gate('first'), shop.gate('second')];
  const hourly = await shop.add('schedule', '--cron', '0 * * * *', '--timeout', '0', '--shell', first.wait);
  const once = await shop.add('schedule', '--at', '2030-01-07T09:00', '--shell', second.wait);
  await Promise.all([hourly, once].map((id) => shop.cli(['schedule', 'run', id])));
  await Promise.all([first.reached(), second.reached()]);
  expect((await shop.attempt(['schedule', 'run', hourly])).stderr).toContain('has not ended yet');
  expect(shop.store.all('SELECT timeoutMs FROM runs ORDER BY 1')).toEqual([
    { timeoutMs: null },
    { timeoutMs: 21_600_000 },
  ]);

  for (const [hour, count] of [
    ['09', 1],
    ['10', 2],
  ]) {
    await shop.setClock(`2030-01-07T${hour}:00Z`);
    await shop.until(() => shop.firings(hourly)[1]?.count === count);
  }
  expect(shop.row(once).state).toBe('active');
  first.open();
  second.open();
  await second.reached();
  second.open();
  expect(statuses(await shop.settled(hourly, 2))).toEqual(['completed', 'skipped']);
  expect(statuses(await shop.settled(once, 2))).toEqual(['completed', 'completed']);
});

test('a time-out ends a command, and a vanished directory fails one, each with a notice', async () => {
  const shop = await automated();
  const line = shop.lifeline();
  const slow = await shop.add('schedule', '--at', '+0s', '--timeout', '1', '--shell', `${line.hold}; sleep 600`);
  await shop.settled(slow, 1);
  await line.dead;
  shop.write('elsewhere/file', '');
  const lost = await shop.add('schedule', '--at', '+1h', '--cwd', `${shop.root}/elsewhere`, '--', 'true');
  shop.run('rm', ['-r', `${shop.root}/elsewhere`]);
  await shop.setClock('2030-01-07T10:00Z');
  await shop.settled(lost, 1);
  expect(shop.notices()).toEqual([
    expect.stringContaining('Timed out after 1s'),
    expect.stringContaining('elsewhere is gone'),
  ]);
  expect(await shop.cli(['inbox'])).toContain(lost);
});

test('--on-failure agent sends one turn in place of the notice, which is owed if that turn fails', async () => {
  const shop = await automated();
  const flags = ['--on-failure', 'agent', '--message', 'Find the cause', '--shell', 'echo "bad $((6 * 7))"; exit 9'];
  const id = await shop.add('schedule', '--cron', '@yearly', ...flags);
  await shop.cli(['schedule', 'run', id]);
  const [command] = await shop.settled(id, 2);
  expect(shop.messages(id)).toEqual([
    expect.stringMatching(new RegExp(`^Find the cause\n\n.*exit code 9\nbad 42\n.*${command.runId}`, 's')),
  ]);
  expect(shop.notices()).toEqual([]);

  shop.setScript('exit 1');
  for (const count of [4, 6]) {
    await shop.cli(['schedule', 'run', id]);
    await shop.settled(id, count);
  }
  expect(shop.notices()).toEqual([expect.stringContaining('and so did the agent')]);
});

test('a message starts a session each time, keeps one, or continues a given one', async () => {
  const shop = await automated();
  const sessionsOf = async (...flags) => {
    const id = await shop.add('schedule', '--cron', '@yearly', '--message', 'Go on', ...flags);
    for (const count of [1, 2]) {
      await shop.cli(['schedule', 'run', id]);
      expect((await shop.settled(id, count)).at(-1).status).toBe('completed');
    }
    return shop.store.all('SELECT DISTINCT sessionId FROM runs WHERE triggerId = ?', id).map((run) => run.sessionId);
  };
  shop.setScript('echo "$GREETING" >> "$SHARED/greeted"');
  expect(await sessionsOf('-e', 'GREETING=hello')).toHaveLength(2);
  expect(shop.lines('greeted')).toEqual(['hello', 'hello']);
  const kept = await sessionsOf('--agent', 'stub', '--create-session');
  expect(kept).toHaveLength(1);
  expect(await sessionsOf('--session-id', kept[0].slice(0, 8))).toEqual(kept);
});

test('broken rows and refused ticks are recorded, and stop no other schedule', async () => {
  const shop = await automated();
  const ids = [];
  for (let count = 0; count < 4; count++)
    ids.push(await shop.add('schedule', '--cron', '0 * * * *', '--message', 'Go'));
  const [shapeless, badCron, stranded, sound] = ids;
  const spoil = (id, change) => shop.store.run(`UPDATE triggers SET definition = ${change} WHERE id = ?`, id);
  spoil(shapeless, "'null'");
  spoil(badCron, "json_set(definition, '$.timing.cron', 'nonsense')");
  spoil(stranded, "json_set(definition, '$.action.session', 'ffff')");
  for (const [index, hour] of ['09', '10', '11'].entries()) {
    await shop.setClock(`2030-01-07T${hour}:00Z`);
    await shop.settled(sound, index + 1);
  }
  expect(ids.map((id) => [shop.row(id).state, statuses(shop.firings(id)).join()])).toEqual([
    ['failed', 'failed'],
    ['failed', 'failed'],
    ['paused', 'failed,failed,failed'],
    ['active', 'completed,completed,completed'],
  ]);
  expect(shop.notices().join()).toContain('There is no session "ffff"');
  expect(await shop.cli(['schedule', 'list'])).toContain(shapeless);
  expect(await shop.cli(['schedule', 'show', shapeless])).toContain('It has no time');
  expect(await shop.cli(['status'])).toContain(badCron);
});

test('a schedule that runs for long keeps only its latest firings and their runs', async () => {
  const shop = await automated();
  const id = await shop.add('schedule', '--cron', '* * * * *', '--', 'true');
  for (let minute = 1; minute <= 55; minute++) {
    const due = Date.parse('2030-01-07T08:00Z') + minute * 60_000;
    await shop.setClock(due);
    await shop.until(() =>
      shop.firings(id).some(({ dueAt, status }) => Date.parse(dueAt) === due && status === 'completed'),
    );
  }
  expect([shop.firings(id).length, shop.store.all('SELECT id FROM runs').length]).toEqual([50, 50]);
  expect(shop.run('ls', [`${shop.stateDir}/logs`]).split('\n')).toHaveLength(50);
});

test('pause, resume, update and remove do as they say, and the daemon then leaves', async () => {
  const shop = await automated({ script: LISTEN });
  const id = await shop.add('schedule', '--name', 'news', '--cron', '0 * * * *', '--message', 'Old');
  await shop.cli(['schedule', 'pause', 'news']);
  await shop.setClock('2030-01-07T11:30Z');
  await shop.cli(['schedule', 'update', 'news', '--message-file', '-'], { input: 'New \u001b[31mtext\n' });
  expect(await shop.cli(['schedule', 'show', 'news'])).toMatch(/: paused\n.*\nNew text\n/s);
  expect(await shop.cli(['schedule', 'resume', 'news'])).toContain('12:00:00');
  expect(await shop.cli(['schedule', 'update', id.slice(0, 5), '--timezone', 'Asia/Kolkata'])).toContain('12:30:00');
  await shop.setClock('2030-01-07T12:30Z');
  expect(statuses(await shop.settled(id, 1))).toEqual(['completed']);
  expect(shop.read('prompts')).toContain('New');

  await shop.cli(['schedule', 'remove', 'news']);
  expect(await shop.json(['schedule', 'list', '--all'])).toEqual([]);
  await shop.daemonLeaves();
});

test('removing an agent pauses the schedules that need it', async () => {
  const shop = await automated();
  await shop.cli(['agent', 'create', 'tidier', '--backend', 'mine']);
  const id = await shop.add('schedule', '--cron', '@daily', '--agent', 'tidier', '--message', 'Tidy');
  const other = await shop.add('schedule', '--cron', '@daily', '--message', 'Tidy');
  await shop.cli(['agent', 'remove', 'tidier']);
  expect([shop.row(id), shop.row(other)]).toMatchObject([{ state: 'paused', reason: /tidier/ }, { state: 'active' }]);
});

test('bad input is refused with its fix, and nothing is saved', async () => {
  const shop = await automated();
  const daily = ['schedule', 'add', '--cron', '@daily'];
  const cases = [
    [['schedule', 'add', '-m', 'x'], 'Say when'],
    [daily, 'Say what it should do'],
    [['schedule', 'add', '--cron', '* * * * * *', '-m', 'x'], 'five fields'],
    [['schedule', 'add', '--cron', '0 0 30 2 *', '-m', 'x'], 'no date fits it'],
    [['schedule', 'add', '--cron', '2031-01-01T00:00:00', '-m', 'x'], 'Cannot use the cron expression'],
    [['schedule', 'add', '--at', '2029-01-01T00:00', '-m', 'x'], 'has passed'],
    [[...daily, '--timezone', 'Mars/Olympus', '-m', 'x'], 'no time zone "Mars/Olympus"'],
    [[...daily, 'update the dependencies'], 'belongs to no flag'],
    [[...daily, '--shell', 'true', '--', 'true'], 'Give the command once'],
    [[...daily, '--agent', 'mine', '--', 'true'], '--agent has no use beside a command'],
    [[...daily, '--on-failure', 'agent', '--', 'true'], 'needs --message'],
    [[...daily, '--timeout', '5', '-m', 'x'], '--timeout is for a command'],
    [[...daily, '--agent', 'nobody', '-m', 'x'], 'no agent "nobody"'],
    [[...daily, '--session-id', 'abc', '-m', 'x'], 'no session "abc"'],
    [[...daily, '--label', 'x', '-m', 'x'], '--label goes with --card'],
    [[...daily, '--card'], 'needs a title'],
    [[...daily, '--cwd', 'nowhere', '--', 'true'], 'is not a folder'],
    [[...daily, '--message-file', '-'], 'longer than 512 KB', { input: 'x'.repeat(600_000) }],
    [[...daily, '-m', 'x'], 'allow', { cwd: shop.repository('other') }],
    [['watch', 'add', '-m', 'x'], 'needs a waiter'],
    [['watch', 'add', '--retry-exit-code', '0', '--', 'true'], 'from 1 to 255'],
    [['watch', 'show', ''], 'There is no watch ""'],
  ];
  for (const [args, fix, options] of cases) {
    const { code, stderr } = await shop.attempt(args, options);
    expect({ failed: code > 0, stderr }).toEqual({ failed: true, stderr: expect.stringContaining(fix) });
  }
  expect([shop.store.all('SELECT id FROM triggers'), await shop.daemon()]).toEqual([[], undefined]);
});

test('a missing program and a name in use are refused, and a time in another zone is given in both', async () => {
  const shop = await automated();
  const add = (...args) => shop.attempt(['schedule', 'add', '--cron', '0 12 * * *', ...args]);
  for (const program of ['./missing.sh', './README.md', 'echo one && echo two'])
    expect(await add('--', program)).toMatchObject({ code: 2, stderr: expect.stringContaining('use --shell') });
  expect((await add('--name', 'noon', '--timezone', 'Europe/Berlin', '--', 'true')).stdout).toContain(
    '2030-01-07 12:00:00 in Europe/Berlin, which is 2030-01-07 11:00:00 here',
  );
  expect((await add('--name', 'noon', '--', 'true')).stderr).toContain('(noon) has that name');
  expect(await shop.json(['schedule', 'list'])).toHaveLength(1);
});

test('a command that ends by itself may leave a server behind, and its two streams stay in order', async () => {
  const shop = await automated();
  const [up, gate] = [shop.gate('up'), shop.gate()];
  const server = shop.write('server.sh', `${gate.wait}; ${gate.wait}`);
  const line = `setsid sh ${server} >/dev/null 2>&1 & ${up.wait}; echo 1; echo 2 >/dev/stderr; echo 3; cat`;
  const id = await shop.add('schedule', '--at', 'now', '--shell', line);
  await Promise.all([up.reached(), gate.reached()]);
  up.open();
  const [{ runId }] = await shop.settled(id, 1);
  await shop.daemonLeaves();
  gate.open();
  await gate.reached();
  gate.open();
  expect(await shop.status(runId)).toMatchObject({ status: 'completed', detail: '1\n2\n3' });
});

test('an empty file does not wipe a message', async () => {
  const shop = await automated();
  const id = await shop.add('schedule', '--cron', '@yearly', '--card', 'Tidy', '-m', 'The details');
  const { stderr } = await shop.attempt(['schedule', 'update', id, '--message-file', shop.write('empty', '\n')]);
  expect([stderr, (await shop.view('schedule', id)).action.message]).toEqual([
    expect.stringContaining('is empty'),
    'The details',
  ]);
});
