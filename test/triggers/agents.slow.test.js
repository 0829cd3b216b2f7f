import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ENGINES } from '../support/sandboxes.js';
import { automated, LISTEN } from './rig.js';

/** A workshop whose agent runs `script` in a turn that `act` starts, and only listens in any other. */
async function withAgent(options) {
  const shop = await automated(options);
  shop.setScript(
    `${LISTEN}; if mv "$SHARED/next.sh" "$SHARED/now.sh" 2>/dev/null; then sh "$SHARED/now.sh" > "$SHARED/said" 2>&1; fi; true`,
  );
  async function act(script, ...flags) {
    shop.write('shared/next.sh', script);
    await shop.cli(['task', 'create', 'mine', 'Act', '--sync', ...flags]);
    return shop.read('said');
  }
  const byAgents = () =>
    shop.store.all("SELECT id FROM triggers WHERE definition ->> 'maker' NOTNULL ORDER BY rowid").map(({ id }) => id);
  return { ...shop, act, byAgents };
}

test.for(['bubblewrap', 'podman'])(
  "an agent's waiter runs in %s on what that turn left, and its event continues the session",
  async (kind) => {
    const shop = await withAgent({ kind });
    const secret = shop.write('home/secret', 'hidden');
    const waiter = `echo kept > "$VP_WATCH_DIR/cursor"; touch ${shop.home}/escaped stray; echo "in $PWD: $(cat ${secret} 2>/dev/null)."`;
    shop.write('shared/waiter.sh', waiter);
    expect(await shop.act('vp watch add -m "It came" -- sh wait.sh; cp "$SHARED/waiter.sh" wait.sh')).toContain(
      'in a sandbox',
    );
    const [id] = shop.byAgents();
    await shop.settled(id, 1);

    expect(shop.messages(id)).toEqual(['It came\n\nin /workspace: .']);
    const turns = shop.store.all(
      "SELECT sessionId, depth, branch, status FROM runs WHERE kind = 'agent' ORDER BY rowid",
    );
    expect(turns).toEqual([turns[0], turns[0]]);
    expect(existsSync(`${shop.stateDir}/watches/${id}/cursor`)).toBe(true);
    expect(existsSync(`${shop.home}/escaped`)).toBe(false);
    expect(shop.g('ls-tree', '--name-only', turns[0].branch)).toBe('README.md\nwait.sh');
  },
);

test.for(ENGINES)("an agent's scheduled command runs in %s, apart from the host and with no vp", async (kind) => {
  const shop = await withAgent({ kind });
  const secret = shop.write('home/secret', 'hidden');
  const job = `touch ${shop.home}/escaped 2>/dev/null; echo "$PWD: $(cat ${secret} 2>/dev/null)$VP_RUN_TOKEN."; exit 3`;
  shop.write('shared/job.sh', job);
  await shop.act('cp "$SHARED/job.sh" .; vp schedule add --at now --on-failure agent -m Mend -- sh job.sh');
  const [id] = shop.byAgents();
  const [{ runId }] = await shop.settled(id, 2);
  expect(await shop.status(runId)).toMatchObject({ sandbox: kind, exitCode: 3, detail: '/workspace: .' });
  expect(shop.messages(id)).toEqual([expect.stringMatching(/^Mend.*exit code 3/s)]);
  expect(existsSync(`${shop.home}/escaped`)).toBe(false);
});

test("a schedule's agent can still give work after 200 firings, but a chain of one-offs ends there", async () => {
  const shop = await withAgent();
  await shop.act('vp schedule add --cron "0 9 * * *" -m Daily; vp schedule add --at 10:00 -m Once');
  const [daily, once] = shop.byAgents();
  const { id: root } = shop.store.get('SELECT id FROM runs');
  const sql =
    "INSERT INTO runs (id, kind, title, status, rootRunId, finishedAt) VALUES (?, 'agent', '', 'completed', ?, '2030')";
  for (let n = 0; n < 200; n++) shop.store.run(sql, `earlier-${n}`, root);
  async function saidAt(time, id) {
    shop.write('shared/next.sh', `vp schedule update ${daily} -m Changed`);
    await shop.setClock(`2030-01-07T${time}Z`);
    await shop.settled(id, 1);
    return shop.read('said');
  }
  expect(await saidAt('09:00', daily)).toContain('Updated schedule');
  expect(await saidAt('10:00', once)).toContain('has led to 200 runs');
});

test("an agent's command stays in a sandbox, whoever changes or runs it, and whatever the config says", async () => {
  const shop = await withAgent();
  await shop.act('vp schedule add --cron @yearly -- true');
  const [id] = shop.byAgents();
  shop.configure({ sandbox: 'none', setup: 'echo installed > dependency' });
  await shop.cli([
    'schedule',
    'update',
    id,
    '--shell',
    `touch ${shop.home}/escaped; { pwd; cat dependency; } > "$SHARED/where"`,
  ]);
  await shop.cli(['schedule', 'run', id]);
  await shop.settled(id, 1);
  expect([shop.lines('where'), existsSync(`${shop.home}/escaped`)]).toEqual([['/workspace', 'installed'], false]);
});

test("an agent sees only its project, and cannot change or run a person's triggers", async () => {
  const shop = await withAgent();
  const own = await shop.add('schedule', '--cron', '@yearly', '--name', 'own', '--', 'true');
  await shop.add(
    'schedule',
    '--cron',
    '@yearly',
    '--name',
    'foreign',
    '--repo',
    shop.repository('other'),
    '--',
    'true',
  );
  const verbs = ['run own', 'pause own', 'resume own', 'remove own', 'update own --shell id'];
  const said = await shop.act(
    [...verbs, 'list', 'show foreign', 'add --at +1h --cwd / -- id'].map((words) => `vp schedule ${words}`).join('\n'),
  );
  expect(said.match(/A person made the schedule/g)).toHaveLength(verbs.length);
  expect(said.match(/.*foreign.*/g)).toEqual([expect.stringContaining('There is no schedule "foreign"')]);
  expect(said).toMatch(/error: .*--cwd/);
  expect([shop.firings(own), shop.row(own).revision, shop.byAgents()]).toEqual([[], 1, []]);
});

test('triggers count against the caps on fan-out, depth and their own number', async () => {
  const shop = await withAgent({ config: { delegation: { depth: 1, fanOut: 2 } } });
  const delegate = 'vp schedule add --cron @yearly --create-session-per-run -m Help';
  const said = await shop.act([delegate, delegate, delegate, 'vp task create mine Help'].join('\n'));
  expect(said.match(/delegation\.fanOut/g)).toHaveLength(2);

  const [first] = shop.byAgents();
  shop.write('shared/next.sh', delegate);
  await shop.cli(['schedule', 'run', first]);
  await shop.settled(first, 1);
  expect(shop.read('said')).toContain('delegation.depth');

  const many = await shop.act('for n in $(seq 19); do vp schedule add --cron @yearly -m "Again $n"; done');
  expect([shop.byAgents().length, many.match(/Agents may keep 20/g).length]).toEqual([20, 1]);
});

test("a card's agent gets a new session on its branch, and the cards that it plans wait in Ready", async () => {
  const shop = await withAgent();
  const script = 'echo done > work.txt; vp schedule add --at +1h -m Check; vp schedule add --at +1h --card "More work"';
  shop.write('shared/next.sh', script);
  await shop.plan();
  await shop.work();
  const [message, card] = shop.byAgents();
  shop.write('shared/next.sh', 'cat work.txt');
  await shop.setClock('2030-01-07T10:00Z');
  await Promise.all([shop.settled(message, 1), shop.settled(card, 1)]);
  expect(shop.read('said')).toBe('done\n');
  expect((await shop.show('VP-2')).card.column).toBe('ready');
});
