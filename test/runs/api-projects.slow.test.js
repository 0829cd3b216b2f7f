// What a run can do with the commands that are open to it. Opening another command means adding it here.
import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { inside } from '../support/inside.js';
import { office, script } from '../tasks/office.js';

const TRIGGER_VERBS = ['add', 'list', 'show', 'update', 'pause', 'resume', 'remove'];
const OPEN = [
  ...['status', 'query'],
  ...['create', 'list', 'status', 'logs', 'cancel'].map((verb) => `task ${verb}`),
  ...['list', 'show', 'update', 'send-now', 'queue list', 'queue remove'].map((verb) => `session ${verb}`),
  ...['create', 'list', 'show', 'update', 'remove'].map((verb) => `agent ${verb}`),
  ...[...TRIGGER_VERBS, 'run'].map((verb) => `schedule ${verb}`),
  ...TRIGGER_VERBS.map((verb) => `watch ${verb}`),
];
const NEVER = '--cron "0 0 29 2 *"';

async function commandsUnder(run, path) {
  const help = await run.ok(`vp ${path} --help`);
  const names = [...(help.split('\nCommands:\n')[1] ?? '').split('\n\n')[0].matchAll(/^ {2}([a-z-]+)/gm)];
  if (names.length === 0) return [path];
  const found = [];
  for (const [, name] of names) found.push(...(await commandsUnder(run, `${path} ${name}`.trim())));
  return found;
}

test('a run has only the listed commands, and no flag that names the host or loosens its sandbox', async () => {
  const shop = await office();
  const run = await inside(shop);
  expect((await commandsUnder(run, '')).sort()).toEqual(OPEN.toSorted());
  const helps = await run.ok(OPEN.map((command) => `vp ${command} --help`).join('\n'));
  const flags = helps.match(/(?<=^ {2}(-\w, )?)--[a-z-]+/gm);
  expect(flags).toContain('--message-file');
  expect(helps).toContain('vp-watch: no-event');
  const hostly =
    /^--(repo|cwd|project|env|sandbox|network|profile|provider|ikwid|permissions|work\w+|board-url|.*-dir)$/;
  expect(flags.filter((flag) => hostly.test(flag))).toEqual([]);

  const secret = shop.write('home/secret.txt', 'select 1 as zebra');
  for (const words of [
    'inbox allow 1',
    'board work --agent mine',
    'board accept VP-1',
    '-- config show',
    'daemon stop',
    'completion -- config',
    'task create mine hello --no-callback -eA=b',
    'task create mine hello --no-callback --sandbox=none',
    `schedule add ${NEVER} --cwd / -- true`,
    // The client passes this name on, since it takes `--` for the end of the flags.
    `task create mine --model -- --message-file ${secret} --no-callback`,
  ]) {
    const { code, stdout, stderr } = await run.sh(`vp ${words}`);
    expect({ words, code, stdout }).toEqual({ words, code: 2, stdout: '' });
    expect(stderr).toContain('See what it can');
  }
  expect((await run.sh(`vp query --sql-file ${secret}`)).stderr).toContain('Cannot read');
  await run.leave();
});

test('a run neither sees nor changes what belongs to another project', async () => {
  const shop = await office();
  const other = shop.repository('zebra');
  shop.write(join(shop.configDir, 'allowed_dirs.json'), JSON.stringify([shop.repo, other]));
  const there = (...args) => shop.json(args, { cwd: other });
  await there('board', 'add', 'A zebra card', '--project', 'ZEB');
  await shop.ok(['board', 'pause', '--reason', 'A zebra pause'], { cwd: other });
  const hold = shop.gate('hold');
  const setUp = script(
    'vp agent create zebra-agent --backend stub --description "A zebra role"',
    `vp schedule add ${NEVER} --name zebra-schedule -m "A zebra tick"`,
    'vp watch add --name zebra-watch -m "A zebra event" --retry-delay 1h -- sh -c "exit 75"',
    `vp tool ask '{"text": "A zebra question?"}' &`,
    'echo A zebra line',
    hold.wait,
  );
  const live = await shop.create(['mine', setUp, '--parallel'], { cwd: other });
  await hold.reached();
  const queued = await shop.create(['--session-id', live.sessionId, '--queue', 'A zebra message'], { cwd: other });
  await shop.until(() => shop.store.get('SELECT 1 FROM requests'));
  const ids = Object.fromEntries(shop.store.all('SELECT kind, id FROM triggers').map(({ kind, id }) => [kind, id]));
  expect(Object.keys(ids)).toHaveLength(2);
  expect(await shop.ok(['status'])).toMatch(/zebra question.*zebra pause.*zebra-watch.*zebra-schedule/s);

  const run = await inside(shop);
  const theirs = () => [
    shop.store.all("SELECT id, status, delivery, cancelRequested FROM runs WHERE project = 'ZEB'"),
    ...['sessions', 'presets', 'triggers', 'requests'].map((table) =>
      shop.store.all(`SELECT * FROM ${table} WHERE project = 'ZEB'`),
    ),
  ];
  const before = theirs();
  const session = live.sessionId;
  const refused = [
    ...['status', 'logs', 'cancel'].map((verb) => `task ${verb} ${live.id}`),
    ...['--session-id', '--fork-session'].map((flag) => `task create ${flag} ${session} hello --no-callback`),
    `task create mine hello --callback-session-id ${session}`,
    'task create zebra-agent hello --no-callback',
    `task list --session-id ${session}`,
    `task list --parent ${live.id}`,
    ...['show', 'send-now', 'queue list', 'update --title mine'].map((verb) => `session ${verb} ${session}`),
    `session queue remove ${session} ${queued.id}`,
    ...['show', 'remove', 'update --model m'].map((verb) => `agent ${verb} zebra-agent`),
    ...Object.entries(ids).flatMap(([kind, id]) =>
      ['show', 'pause', 'resume', 'remove', 'update --name mine'].map((verb) => `${kind} ${verb} ${id}`),
    ),
    `schedule run ${ids.schedule}`,
    `schedule add ${NEVER} -m hello --session-id ${session}`,
    `schedule add ${NEVER} -m hello --agent zebra-agent`,
    `watch add -m hello --session-id ${session} -- true`,
    ...['tokens', 'memory', 'attempts', 'changes', 'store.runs'].map((table) => `query --sql "select 1 from ${table}"`),
  ];
  const tables = (await run.json('vp query --json --sql "select name from sqlite_master"')).rows;
  const empty = [
    ...['status', 'task list', 'task list --search zebra', `task list --trigger ${ids.watch}`],
    ...['session', 'agent', 'schedule', 'watch'].map((group) => `${group} list --all`),
    ...tables.map(({ name }) => `query --sql "select * from main.${name}"`),
    // An error raised by another project's row would tell of it.
    `query --sql "select 1 from tasks where iif(title like '%zebra%', json('not json'), 0)"`,
  ];
  const leaks = [];
  for (const words of [...refused, ...empty.map((listing) => `${listing} --json`)]) {
    const { code, stdout, stderr } = await run.sh(`vp ${words}`);
    const said = (stdout + stderr).replaceAll(words.includes('zebra-agent') ? 'zebra-agent' : '\0', '');
    const unknown = /unknown (option|command)|is for people/.test(said);
    if (/zebra|ZEB/.test(said) || unknown || (code !== 0) !== refused.includes(words))
      leaks.push({ words, code, said });
  }
  expect(leaks).toEqual([]);
  expect(theirs()).toEqual(before);
  expect(await run.json('vp status --json')).toMatchObject({ project: 'VP', runs: [{ taskKey: 'VP-1' }] });
  await run.leave();
});

test("a run can neither start a person's command on the host nor read what it printed", async () => {
  const shop = await office();
  const secret = shop.write('home/secret.txt', 'A zebra secret');
  await shop.plan();
  await shop.cli(['schedule', 'add', '--cron', '0 0 29 2 *', '--name', 'backup', '--shell', `cat ${secret}; exit 1`]);
  await shop.cli(['schedule', 'run', 'backup']);
  const { id } = await shop.until(() => shop.store.get('SELECT id FROM runs WHERE finishedAt NOT NULL AND NOT owed'));
  expect(await shop.cli(['task', 'logs', id])).toContain(readFileSync(secret, 'utf8'));

  const run = await inside(shop);
  for (const verb of ['run', 'pause', 'remove', 'update --shell true'])
    expect((await run.sh(`vp schedule ${verb} backup`)).code).toBe(1);
  const leaks = [];
  for (const words of [
    ...[
      `task logs ${id}`,
      `task status ${id} --json`,
      'task list --json',
      'schedule show backup --json',
      'status --json',
    ],
    ...['runs', 'messages', 'firings', 'requests', 'triggers'].map(
      (table) => `query --json --sql "select * from ${table}"`,
    ),
  ]) {
    if ((await run.sh(`vp ${words}`)).stdout.includes('zebra')) leaks.push(words);
  }
  expect(leaks).toEqual([]);
  await run.leave();
});

test("a run is not shown a person's command line, whatever became of the command", async () => {
  const shop = await office();
  await shop.plan();
  const gone = dirname(shop.write('gone/file', ''));
  const add = async (...args) => JSON.parse(await shop.cli([args[0], 'add', '--json', ...args.slice(1)])).id;
  const schedule = ['schedule', '--cron', '0 0 29 2 *', '--repo', shop.repo];
  const unstarted = await add(...schedule, '--cwd', gone, '--', 'echo', '--token=zebra');
  await add(...schedule, '--shell', 'TOKEN=zebra true');
  const broken = await add('watch', '--card', 'Look', '--shell', 'exit 9 # zebra');
  rmSync(gone, { recursive: true });
  await shop.cli(['schedule', 'run', unstarted]);
  await shop.until(() => shop.store.get("SELECT COUNT(*) = 2 AS done FROM firings WHERE status = 'failed'").done);
  expect(await shop.cli(['schedule', 'list'])).toMatch(/--token=zebra\n.*TOKEN=zebra/);

  const run = await inside(shop);
  const listings = [
    'schedule list',
    'watch list',
    `schedule show ${unstarted}`,
    `watch show ${broken}`,
    'task list',
    'status',
  ];
  const tables = ['runs', 'messages', 'firings', 'requests', 'triggers'];
  const said = await run.ok(
    [
      'set -e',
      ...listings.flatMap((words) => [`vp ${words}`, `vp ${words} --json`]),
      ...tables.map((table) => `vp query --json --sql "select * from ${table}"`),
      `! vp schedule run ${unstarted} 2>&1`,
    ].join('\n'),
  );
  expect(said).toContain(`Schedule ${unstarted} (echo)`);
  expect(said.match(/.*zebra.*/g)).toBe(null);
  await run.leave();
});

test('a file in the sandbox that is not UTF-8 is refused, not garbled', async () => {
  const run = await inside(await office());
  const { code, stderr } = await run.sh(`printf 'Caf\\351' | vp schedule add ${NEVER} --message-file -`);
  expect([code, stderr]).toEqual([1, expect.stringContaining('not UTF-8')]);
  await run.leave();
});
