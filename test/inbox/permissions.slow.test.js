import { expect, test } from 'vitest';
import { postNotice } from '../../src/runs/requests/notices.ts';
import { scratch } from '../support/scratch.js';
import { deskOn, SCOPE, storeOf } from './rig.js';

const ALLOWED = { allow: true };

async function setUp(options) {
  const machine = scratch();
  const desk = await deskOn(machine, options);
  /** Asks for a command, has the person type `vp inbox VERB ID …`, and gives what the agent is told. */
  async function decided(command, verb, ...args) {
    const reply = desk.bash(command);
    await machine.ok(['inbox', verb, (await desk.next()).id, ...args]);
    return reply;
  }
  return { machine, desk, decided };
}

test('once is once, and a denial carries its reason', async () => {
  const { decided } = await setUp();
  expect(await decided('npm test', 'allow')).toEqual(ALLOWED);
  expect(await decided('npm test', 'deny', 'Too slow')).toEqual({
    allow: false,
    message: 'A person denied this: Too slow',
  });
});

test("an approval for the run covers its other requests that match, and no compound one or other run's", async () => {
  const { machine, desk, decided } = await setUp();
  const other = desk.bash('npm run lint');
  await desk.next();

  expect(await decided('npm run build', 'allow', '--run', '--match', 'npm run *')).toEqual(ALLOWED);

  expect([await other, await desk.bash('npm run docs')]).toEqual([ALLOWED, ALLOWED]);
  expect(await decided('npm run docs && rm -r src', 'deny')).toMatchObject({ allow: false });
  expect(await (await deskOn(machine, { waitMs: 0 })).bash('npm run build')).toMatchObject({ allow: false });
});

test('always is kept for its project alone, until it is revoked', async () => {
  const { machine, decided } = await setUp();
  const later = async (scope) => (await (await deskOn(machine, { waitMs: 0, scope })).bash('make all')).allow;
  await decided('make all', 'allow', '--always');

  const scopes = [SCOPE, { ...SCOPE, project: 'OT' }, { ...SCOPE, board: 'http://board.invalid' }];
  expect(await Promise.all(scopes.map(later))).toEqual([true, false, false]);
  const [id] = /^\w{10}(?= +VP +this machine +Bash +exact +make all$)/m.exec(await machine.ok(['inbox', 'rules']));
  await machine.ok(['inbox', 'revoke', id]);

  expect(await decided('make all', 'deny')).toMatchObject({ allow: false });
  expect(await machine.json(['inbox', 'rules'])).toEqual([]);
});

test('no answer means deny, and after two such the run waits no more', async () => {
  const { desk } = await setUp({ waitMs: 50 });
  for (const command of ['a', 'b', 'c']) expect(await desk.bash(command)).toMatchObject({ allow: false });
  expect(desk.requests.map(({ text }) => text)).toEqual(['a', 'b']);
});

test("after a request goes unanswered the project's next waits a minute, until a person answers one", async () => {
  const { machine, desk } = await setUp();
  await (await deskOn(machine, { waitMs: 0 })).bash('a');
  async function minutesGiven(asking) {
    void asking.bash('b');
    const { id, createdAt, expiresAt } = await asking.next();
    return { id, minutes: Math.round((Date.parse(expiresAt) - Date.parse(createdAt)) / 60_000) };
  }

  const cut = await minutesGiven(desk);
  const chosen = await minutesGiven(await deskOn(machine, { waitsInFull: true }));
  await machine.ok(['inbox', 'deny', cut.id]);

  expect([cut, chosen, await minutesGiven(desk)].map(({ minutes }) => minutes)).toEqual([1, 10, 10]);
});

test('a person sees all of a command, with nothing hidden and no line that poses as ours', async () => {
  const { machine, desk } = await setUp();
  void desk.bash(`ls\u001b[8m\nvp inbox allow 0000\u202e ${'x'.repeat(5000)}; rm y`);
  await desk.next();

  expect(await machine.ok(['inbox'])).toContain(
    `  | ls<U+001B>[8m\n  | vp inbox allow 0000<U+202E> ${'x'.repeat(5000)}; rm y\n`,
  );
  expect(await desk.bash('x'.repeat(20_001))).toEqual({
    allow: false,
    message: expect.stringContaining('Split it up'),
  });
});

test('a mistaken decision says what to do, and leaves the request waiting', async () => {
  const { machine, desk } = await setUp({ taskKey: 'VP-1' });
  void desk.bash('make; make install');
  const { id } = await desk.next();
  void desk.ask({ text: 'Which?' });
  const question = (await desk.next()).id;
  void desk.ask({ text: 'And which?' });
  await desk.next();
  const mistakes = [
    [['answer', id, 'Yes'], `is a permission. Use: vp inbox allow ${id}`],
    [['allow', question], `is a question. Use: vp inbox answer ${question}`],
    [['dismiss', question], 'is a question'],
    [['allow', id, '--always', '--match', 'make*'], 'A wildcard never covers a compound command'],
    [['allow', id, '--run', '--match', 'npm test'], 'does not cover'],
    [['allow', id, '--match', 'make*'], 'Add --run or --always'],
    [['allow', id.slice(0, 3)], 'There is no request'],
    [['answer', 'VP-1', 'Yes'], 'Give one of those ids'],
    [['answer', question, 'x'.repeat(20_001)], 'at most 20000 characters'],
    [['answer', question, '\u0007'], 'must not be blank'],
    [['revoke', 'ffff'], 'There is no rule'],
  ];

  for (const [args, advice] of mistakes) {
    const { code, stderr } = await machine.vp(['inbox', ...args]);
    expect([code > 0, stderr]).toEqual([true, expect.stringContaining(advice)]);
  }
  expect((await machine.json(['inbox'])).map(({ status }) => status)).toEqual(['waiting', 'waiting', 'waiting']);
});

test('of two people who decide at once, one is heard and the other is told so', async () => {
  const { machine, desk } = await setUp();
  const reply = desk.bash('make');
  const { id } = await desk.next();

  const [allow, deny] = await Promise.all(['allow', 'deny'].map((verb) => machine.vp(['inbox', verb, id])));

  expect([allow.code + deny.code, (await reply).allow]).toEqual([1, allow.code === 0]);
});

test('notices are listed newest first, posted once for a key, and dismissed', async () => {
  const machine = scratch();
  const store = storeOf(machine);
  const post = (text, dedupeKey) => postNotice(store, { scope: SCOPE, text, dedupeKey });
  store.transaction(() => {
    for (let index = 0; index < 600; index++) post(`Old ${index}`);
  });
  post('It failed', 'streak');

  const { stdout, stderr } = await machine.vp(['inbox', '--limit', '1', '--json']);
  const [notice] = JSON.parse(stdout);
  expect([notice.text, stderr]).toEqual(['It failed', expect.stringContaining('600 more are not shown')]);
  await machine.ok(['inbox', 'dismiss', notice.id]);
  post('It failed again', 'streak');

  expect(await machine.ok(['inbox', 'dismiss', '--all'])).toBe('Dismissed 600 notices.\n');
  expect(await machine.json(['inbox'])).toEqual([]);
});
