import { expect, test } from 'vitest';
import { CATCH_UP, eventsIn, morningShop, NOTED, OWN_FILE } from '../support/morning.js';
import { kill } from '../support/night.js';
import { COMMIT } from '../support/workshop.js';

const land = (verify = NOTED, ...more) => ['--land', '--base', 'night', '--verify', verify, ...more];

async function landingShop(options) {
  const shop = await morningShop(options);
  shop.g('branch', 'night');
  const moveBase = (files) => shop.g('branch', '-f', 'night', shop.commit(files));
  return { ...shop, moveBase };
}

test.for(['.vibepod/config.yaml', '.VibePod/overlay/Dockerfile'])(
  'a card that changes %s waits for a person',
  async (path) => {
    const shop = await landingShop({ script: `mkdir -p $(dirname ${path}); echo '# changed' > ${path}; ${COMMIT}` });
    await shop.plan();

    const [first, second] = [await shop.work(land()), await shop.work(land())];

    expect([first.stdout, second.stdout].map((text) => /Did not land VP-1: It changes .vibepod/.test(text))).toEqual([
      true,
      false,
    ]);
    const { card, reports } = await shop.show();
    expect([card.column, reports[0].summary]).toEqual([
      'review',
      expect.stringContaining('only when a person accepts'),
    ]);
    expect(await shop.cli(['board', 'review'])).toContain('Not landed: It changes .vibepod/');
    expect(await shop.accept()).toMatchObject({ code: 0 });
    expect(shop.filesOn('night')).toContain(path);
  },
);

test.for([undefined, true])('two workers whose cards conflict land both (remote: %s)', async (remote) => {
  const shop = await landingShop({ remote });
  const gate = shop.gate();
  shop.setScript(`${CATCH_UP}; [ -n "$onto" ] || ${gate.wait}; ${COMMIT}`);
  await shop.plan();
  await shop.plan();
  const workers = ['a', 'b'].map((name) => shop.startWork(land(NOTED, '--parallel', '--name', name, '--json')));
  await gate.reached();
  await gate.reached();
  gate.open();
  gate.open();

  const results = await Promise.all(workers.map(({ done }) => done));

  const endings = results.flatMap((result) => eventsIn(result, 'landed', 'sent-back', 'not-landed'));
  expect(endings.map(({ type }) => type).sort()).toEqual(['landed', 'landed', 'sent-back']);
  expect(new Set(shop.g('show', 'night:work.txt').split('\n'))).toEqual(new Set(['VP-1', 'VP-2']));
  expect(shop.verified()).toContain(shop.at('night'));
});

test('a card that never stops conflicting ends in Review', async () => {
  const shop = await landingShop();
  const gate = shop.gate();
  shop.setScript(`mkdir "$SHARED/once" && ${gate.wait}; ${COMMIT}`);
  await shop.plan();
  const worker = shop.startWork(land());
  await gate.reached();
  shop.moveBase({ 'work.txt': 'mine\n' });
  gate.open();

  expect((await worker.done).stdout).toMatch(/Did not land VP-1: It went back to the agent 3 times/);
  expect([shop.starts().length, await shop.column()]).toEqual([4, 'review']);
});

async function midLanding(options) {
  const shop = await landingShop(options);
  const [agent, verify] = [shop.gate('agent'), shop.gate('verify')];
  const args = land(`if test -e other.txt && mkdir "$SHARED/once"; then ${verify.wait}; fi`);
  shop.setScript(`${agent.wait}; ${OWN_FILE}`);
  await shop.plan();
  const worker = shop.startWork(args);
  await agent.reached();
  shop.moveBase({ 'other.txt': 'other\n' });
  agent.open();
  await verify.reached();
  return { shop, args, verify, worker };
}

test('a worker killed between hand-over and landing lands the card at its next start', async () => {
  const { shop, args, worker } = await midLanding();
  await kill(worker);

  await shop.work([...args, '--name', 'another']);

  expect([await shop.column(), shop.starts()]).toEqual(['done', ['VP-1']]);
  expect(shop.filesOn('night')).toEqual(['README.md', 'VP-1.txt', 'other.txt']);
});

test('a landing worker keeps heartbeating, can be stopped, and lands the card later', async () => {
  const { shop, args, worker } = await midLanding({ remote: { heartbeatSeconds: 1 } });
  await shop.board.waitFor(({ body }) => body?.statusReason === 'Landing VP-1 on night', 2);

  await shop.cli(['board', 'stop', 'night']);

  expect(await worker.done).toMatchObject({ code: 0, stdout: expect.stringContaining('Did not land VP-1') });
  expect([await shop.column(), shop.at('night')]).toEqual(['review', shop.at('main')]);
  await shop.work(args);
  expect(await shop.column()).toBe('done');
});

test('a base that gets checked out meanwhile does not move', async () => {
  const { shop, verify, worker } = await midLanding();

  shop.g('switch', '-q', 'night');
  verify.open();

  expect((await worker.done).stdout).toMatch(/Did not land VP-1: .*not checked out/);
  expect([await shop.column(), shop.at('night')]).toEqual(['review', shop.at('main')]);
});

test("a card builds on what has landed, even when the base's remote has diverged", async () => {
  const shop = await landingShop({ script: `test -e landed.txt || exit 1; ${OWN_FILE}` });
  const { theirs } = shop.addRemote();
  shop.g('branch', '-u', 'origin/main', 'night');
  shop.moveBase({ 'landed.txt': 'landed\n' });
  shop.commit({ 'theirs.txt': 'theirs\n' }, theirs);
  shop.git(theirs, 'push', '-q');
  await shop.plan();

  await shop.work(land());

  expect(shop.filesOn('night')).toEqual(['README.md', 'VP-1.txt', 'landed.txt']);
});
