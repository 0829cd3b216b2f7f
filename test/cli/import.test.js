import { expect, onTestFinished, test } from 'vitest';
import { startHttpBoard } from '../support/http-board.js';
import { scratch } from '../support/scratch.js';

const IMPORT = ['board', 'import', '-', '--project', 'VP'];
const PLAN =
  '\ufeff- [ ] Ship\n  Accept: It is out\n  Readiness: 8\n  - [ ] Test\n    Unit\n  - [ ] Test\n- [x] Plan\n';
const CARDS = [
  { id: 'VP-1', title: 'Test', column: 'planned', details: 'Unit' },
  { id: 'VP-2', title: 'Test', column: 'planned' },
  { id: 'VP-3', title: 'Ship', column: 'planned', accept: ['It is out'], readiness: 8, dependsOn: ['VP-1', 'VP-2'] },
  { id: 'VP-4', title: 'Plan', column: 'done' },
];
const cardsOn = async (machine) => (await machine.json(['board', 'export', 'VP'])).cards;

test('a plan imported twice at once is added once, and its export gives another board the same cards', async () => {
  const [machine, other] = [scratch(), scratch()];
  await Promise.all([1, 2].map(() => machine.ok(IMPORT, { input: PLAN })));
  const input = await machine.ok(['board', 'export', 'VP']);
  expect(await machine.ok(IMPORT, { input })).toContain('0 cards added, 4 already there');
  await other.ok(IMPORT, { input });
  expect(await cardsOn(other)).toEqual(CARDS);
});

test('a dry run, a plan with a mistake and a file that is too large leave not even a project', async () => {
  const machine = scratch();
  const inputs = [`${PLAN}  Depends on: Nothing`, PLAN.repeat(4000)];
  const [mistaken, large] = await Promise.all(inputs.map((input) => machine.vp(IMPORT, { input })));
  expect(mistaken).toMatchObject({ code: 1, stderr: expect.stringContaining('stdin, line 7') });
  expect(large).toMatchObject({ code: 1, stderr: expect.stringContaining('256 KB') });
  expect(await machine.ok([...IMPORT, '--dry-run'], { input: PLAN })).toContain('4 cards to add');
  expect(await machine.json(['board', 'project', 'list'])).toEqual([]);
});

test('an import that is killed after any of the three writes of a card is finished by the next', async () => {
  const board = await startHttpBoard();
  onTestFinished(board.close);
  const machine = scratch({ env: { VP_BOARD_URL: board.url, VP_BOARD_TOKEN: board.token } });
  for (const write of [/^POST \/api\/ideas$/, /^PATCH/, /ready$/]) {
    const count = board.requests.filter(({ line }) => write.test(line)).length;
    board.fail(write, { hang: true, apply: true });
    const { child, done } = machine.start(IMPORT, { input: PLAN });
    await board.waitFor(write, count + 1);
    child.kill('SIGKILL');
    await done;
  }
  await machine.ok(IMPORT, { input: PLAN });
  expect(await cardsOn(machine)).toEqual(CARDS);
  const creations = board.requests.filter(({ line }) => line === 'POST /api/ideas');
  expect(creations.map(({ body }) => body.dependsOn.length)).toEqual([0, 0, 2, 0]);
});
