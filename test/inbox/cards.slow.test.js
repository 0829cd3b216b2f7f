import { expect, test } from 'vitest';
import { keepRejected } from '../../src/workspaces/actions/rejected.ts';
import { kill, nightShop } from '../support/night.js';
import { needPrograms } from '../support/sandboxes.js';
import { COMMIT } from '../support/workshop.js';
import { ASK, ASKS, asked, storeOf, tool } from './rig.js';

const BOARDS = [
  ['the embedded board', undefined],
  ['a vibepod-board', true],
];

async function waiting({ args, ...options } = {}) {
  const shop = await nightShop({ script: ASKS, ...options });
  await shop.plan();
  const worker = shop.startWork(args);
  return { shop, worker, id: await asked(worker) };
}

test.each(BOARDS)(
  'on %s, vp board answer reaches a waiting agent too, and the board says that it waits',
  async (_, remote) => {
    const { shop, worker, id } = await waiting({ remote });

    await expect
      .poll(() => shop.cli(['board', 'workers', 'VP']), { timeout: 20_000 })
      .toContain('Waiting for a person');
    expect(await shop.cli(['board', 'answer', 'vp-1', '-'], { input: 'Teal\n' })).toContain('has your answer');
    await worker.done;

    expect(shop.g('show', 'vp-1:answer.txt')).toBe('Teal');
    expect((await shop.show()).reports[0].summary).toContain('The agent asked: Which colour? Answered by user: Teal');
    expect(await shop.vp(['inbox', 'answer', id, 'Red'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is closed. Answered by user: Teal'),
    });
  },
);

test.each(BOARDS)(
  'on %s the worker moves on from a parked card, and every way of answering agrees',
  async (_, remote) => {
    const shop = await nightShop({ remote, script: `if [ $VP_TASK_KEY = VP-3 ]; then ${COMMIT}; exit; fi\n${ASKS}` });
    for (const title of ['One', 'Two', 'Three']) await shop.plan(title);

    expect((await shop.work(['--answer-wait', '0.2s'])).stdout).toContain('Handed VP-3 over');
    const [one, two] = await shop.json(['inbox']);
    expect([one.taskKey, two.taskKey, (await shop.show()).card.attempts]).toEqual(['VP-1', 'VP-2', 0]);
    await shop.cli(['board', 'answer', 'VP-1', 'Teal']);
    await shop.cli(['inbox', 'answer', 'VP-2', 'Red']);

    expect(await shop.cli(['inbox'])).toBe('Nothing waits for you.\n');
    expect((await shop.vp(['inbox', 'answer', one.id, 'Red'])).stderr).toContain('Answered by user: Teal');
    shop.setScript(`grep -x -e Teal -e Red > answer.txt; test -e draft.txt && ${COMMIT}`);
    await shop.work();
    expect([shop.g('show', 'vp-1:answer.txt'), shop.g('show', 'vp-2:answer.txt')]).toEqual(['Teal', 'Red']);
  },
);

test('the time limit and the silence limit stand still while a person is asked, and run again after', async () => {
  const shop = await nightShop({ config: { idleSeconds: 5 } });
  // Another worker's question, which waits longer than those limits, is the clock.
  shop.setScript(`${ASK}; while :; do echo Busy; sleep 0.2; done`);
  await shop.plan();
  const worker = shop.startWork(['--once', '--parallel', '--timeout', '6s', '--idle-timeout', '5s']);
  const id = await asked(worker);
  await shop.plan();
  await shop.work(['--once', '--parallel', '--name', 'clock', '--answer-wait', '7s']);

  await shop.cli(['inbox', 'answer', id, 'Teal']);

  expect((await worker.done).stdout).toMatch(/Answered by user: Teal\n.*The time limit of 6s was reached/);
  expect(worker.seen.stdout).not.toContain('no output for');
});

test("a card's agent is told of a patch that did not apply in its worktree, and can read it", async () => {
  const shop = await nightShop({ script: 'echo draft > draft.txt; exit 1' });
  await shop.plan();
  await shop.work(['--once']);
  keepRejected(storeOf(shop), `${shop.worktrees}/vp-1`, { id: 'abc', branch: 'vp-1' }, Buffer.from('The patch'));
  shop.setScript(`cat "$(grep '^  git apply' | grep -o '/.*')" > found.txt && ${COMMIT}`);

  const { output } = await shop.work(['--once']);

  expect(shop.g('show', 'vp-1:found.txt'), output).toBe('The patch');
});

test('an answer that comes while the card is being parked is not lost', async () => {
  const shop = await nightShop({ config: { sessionExitSeconds: 30 } });
  const gate = shop.gate();
  shop.setScript(
    `grep -q Teal && { ${COMMIT}; exit; }\nleave() { ${gate.wait}; exit; }; trap leave TERM; ${ASK} & wait`,
  );
  await shop.plan();
  const worker = shop.startWork(['--answer-wait', '0.1s']);
  await gate.reached();

  await shop.cli(['inbox', 'answer', await asked(worker), 'Teal']);
  gate.open();

  expect((await worker.done).stdout).toMatch(/came as it was being parked[\s\S]*Handed VP-1 over/);
});

test.each([
  ['its worker is killed', ({ worker }) => kill(worker)],
  ['its card is cancelled', ({ shop, worker }) => shop.cli(['board', 'cancel', 'VP-1']).then(() => worker.done)],
])('a request cannot be answered once %s', async (_, end) => {
  const scene = await waiting();
  await end(scene);

  const { code, stderr } = await scene.shop.vp(['inbox', 'answer', scene.id, 'Teal']);

  expect([code, stderr]).toEqual([1, expect.stringContaining('Its run no longer waits for it')]);
  expect(await scene.shop.json(['inbox'])).toEqual([]);
});

test("an old request's id does not answer the card's newer question", async () => {
  const shop = await nightShop({ script: ASKS });
  await shop.plan();
  await shop.work(['--answer-wait', '0']);
  const [old] = await shop.json(['inbox']);
  await shop.cli(['board', 'move', 'VP-1', 'planned']);
  shop.setScript("echo 'NEEDS INPUT: Delete it all?'");
  await shop.work();

  expect((await shop.vp(['inbox', 'answer', old.id, 'Yes'])).stderr).toContain('no longer asks this question');
  expect(await shop.json(['inbox'])).toMatchObject([{ id: 'VP-1', text: 'Delete it all?' }]);
});

test("on a terminal of no size the card's live line says that it waits, and the question cannot drive the terminal", async (context) => {
  needPrograms(context, 'script');
  const shop = await nightShop({ script: `${tool('ask', { text: 'Which\u001b]0;title\u0007 one?' })}; ${COMMIT}` });
  await shop.plan();
  const keys = `${shop.root}/keys`;
  const onTerminal = shop.write('on-terminal', `mkfifo ${keys}; exec script -qefc "$*" /dev/null <> ${keys}`);
  const worker = shop.startWork([], { through: ['sh', onTerminal], env: { TERM: 'xterm' } });

  await worker.until(/VP-1 · \S*waiting for you in vp inbox/);
  await shop.cli(['inbox', 'answer', 'VP-1', 'This']);

  expect((await worker.done).stdout).toContain('VP-1 asks: Which one?');
});

test('an agent cannot answer or approve, nor see the inbox', async () => {
  const tries = ['inbox', 'inbox answer VP-1 Teal', 'inbox allow 0000', 'board answer VP-1 Teal'];
  const shop = await nightShop();
  const gate = shop.gate();
  shop.setScript(
    `${ASK} & ${gate.wait}\n${tries.map((line) => `vp ${line} >&2; echo $? >> "$SHARED/codes"`).join('\n')}\n${gate.wait}`,
  );
  await shop.plan();
  const id = await asked(shop.startWork());
  await gate.reached();
  gate.open();
  await gate.reached();

  expect(shop.read('codes')).toMatch(/^([12]\n){4}$/);
  expect(await shop.json(['inbox'])).toMatchObject([{ id, status: 'waiting' }]);
});

test('the notify hook is told of a waiting request, with its secrets hidden', async () => {
  const shop = await nightShop({ script: 'vp tool ask "{\\"text\\":\\"Is $MY_TOKEN right?\\"}"' });
  const gate = shop.gate();
  const command = `export SHARED=${shop.shared}; cat > "$SHARED/news"; ${gate.wait}`;
  shop.configure({ notify: { command }, agents: { mine: { env: { MY_TOKEN: 'a-secret-of-some-length' } } } });
  await shop.plan();
  const id = await asked(shop.startWork());
  await gate.reached();
  gate.open();

  expect(JSON.parse(shop.read('news'))).toMatchObject({
    event: 'waiting',
    request: id,
    task: 'VP-1',
    reason: 'Is [redacted] right?',
  });
});

test.each(BOARDS)(
  'on %s an agent reads its card, reports, and proposes a bounded number of cards into Ready',
  async (_, remote) => {
    const shop = await nightShop({ remote, script: "echo 'It broke'; exit 1" });
    await shop.plan('Paint it');
    await shop.work(['--once']);
    const proposals = ['A', 'a', 'B', 'C', 'D', 'E', 'F'].map((title) => tool('propose', { title, details: 'Later.' }));
    shop.setScript(`${tool('current')} > "$SHARED/current"; { ${proposals.join('; ')}; } > "$SHARED/replies" 2>&1
    ${tool('report', { kind: 'progress', text: 'Half way' })}; ${COMMIT}; ${tool('report', { kind: 'done', text: 'Painted.' })}; echo Bye`);

    const { stdout } = await shop.work();

    expect(JSON.parse(shop.read('current'))).toMatchObject({
      ...{ key: 'VP-1', title: 'Paint it', branch: 'vp-1', base: 'main' },
      earlierAttempts: [{ outcome: 'failed', summary: expect.stringContaining('It broke') }],
    });
    expect(stdout).toContain('VP-1: Half way');
    expect(await shop.cli(['task', 'logs', 'VP-1'])).toContain('[Progress: Half way]');
    expect((await shop.show()).reports[0].summary).toMatch(/\nPainted\.$/);
    expect(shop.read('replies')).toMatch(
      /Proposed as VP-2.*\nVP-2 has that title already[\s\S]*VP-6.*\n.*may propose 5 cards/,
    );
    expect((await shop.show('VP-6')).card).toMatchObject({ column: 'ready', labels: ['proposed'] });
    expect(shop.starts()).toEqual(['VP-1', 'VP-1']);
  },
);

test('done never skips verify, and blocked parks the card with its work', async () => {
  const shop = await nightShop({ script: `${COMMIT}; ${tool('report', { kind: 'done', text: 'All well.' })}` });
  await shop.plan();
  await shop.work(['--once', '--verify', 'test ! -e work.txt', '--repair', '0']);
  expect(await shop.story()).toMatchObject({ column: 'planned', attempts: 1, reports: ['failed'] });

  await shop.plan();
  shop.setScript(`echo draft > draft.txt; ${tool('report', { kind: 'blocked', text: 'The key is missing.' })}`);
  await shop.work(['--task', 'VP-2']);
  expect((await shop.show('VP-2')).card).toMatchObject({ attempts: 0, question: 'The key is missing.' });
  expect(shop.g('show', 'vp-2:draft.txt')).toBe('draft');
});

test('a reviewer can ask, and its unanswered question blocks the card in Review', async () => {
  const shop = await nightShop();
  await shop.plan();
  await shop.work();
  shop.setScript(
    `mark=$(grep -o 'VERDICT-[0-9a-f]*'); ${tool('current')} > "$SHARED/current"; ${ASK}; echo "$mark: approve"`,
  );
  const asReviewer = ['--mode', 'review', '--name', 'judge'];

  await shop.work([...asReviewer, '--answer-wait', '0']);
  expect((await shop.show()).card).toMatchObject({
    column: 'review',
    question: expect.stringContaining('Which colour?'),
  });
  await shop.cli(['inbox', 'answer', 'VP-1', 'Teal']);
  const reviewer = shop.startWork(asReviewer);
  await shop.cli(['inbox', 'answer', await asked(reviewer), 'Red']);

  expect((await reviewer.done).stdout).toContain('Approved VP-1');
  expect(JSON.parse(shop.read('current'))).toMatchObject({ role: 'reviewer', conversation: [{}, { message: 'Teal' }] });
});
