import { expect, test } from 'vitest';
import { gate } from '../support/mock-model.js';
import { realAgents } from '../support/real-agents.js';
import { commit, office } from './office.js';

async function realOffice(names) {
  const shop = await office();
  const { mock, config, env } = await realAgents(shop, names);
  shop.configure(config);
  mock.script.scenario = 'text';
  return {
    ...shop,
    mock,
    keys: env,
    create: (args) => shop.create(args, { env }),
    finish: (args) => shop.finish(args, { env }),
  };
}

test.for(['claude', 'codex'])('%s is steered, takes a queued message, resumes and forks', async (name) => {
  const shop = await realOffice([name]);
  const { mock } = shop;
  const held = gate();
  const FRUITS = ['APRICOT', 'BANANA', 'CHERRY', 'DAMSON'];
  const recall = (history) => ({ say: FRUITS.filter((fruit) => history.includes(fruit)).join(' ') });
  mock.play([{ shell: commit('first') }, { shell: 'true', hold: held }, ...Array(10).fill(recall)]);

  const lead = await shop.create([name, 'Remember APRICOT', '--provider', 'mock']);
  const to = ['--session-id', lead.sessionId];
  await held.reached;
  expect(mock.heard()).toContain(`Your session id is ${lead.sessionId}`);
  const queued = await shop.create([...to, '--queue', 'Remember CHERRY']);
  const steered = await shop.create([...to, 'Remember BANANA']);
  await shop.reaches(steered.id, 'turnRunId NOT NULL');
  held.release();

  expect(await shop.settled()).toMatchObject([
    { id: lead.id, status: 'completed', detail: 'APRICOT BANANA' },
    { id: queued.id, status: 'completed', detail: 'APRICOT BANANA CHERRY', turnRunId: null },
    { id: steered.id, status: 'completed', detail: 'APRICOT BANANA', turnRunId: lead.id },
  ]);

  const fork = await shop.finish(['--fork-session', lead.sessionId, 'Remember DAMSON']);
  expect(fork).toMatchObject({ status: 'completed', result: 'APRICOT BANANA CHERRY DAMSON' });
  expect(shop.g('show', `${fork.branch}:first`)).toBe('first');
  expect(await shop.finish([...to, 'And now?'])).toMatchObject({ result: 'APRICOT BANANA CHERRY' });
  expect(await shop.finish(['--session-id', fork.sessionId, 'And you?'])).toMatchObject({
    result: 'APRICOT BANANA CHERRY DAMSON',
  });
});

test.for([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('%s delegates to %s from its sandbox, and merges the work when it is called back', async ([parent, child]) => {
  const shop = await realOffice([parent, child]);
  const merge = (history) => ({ shell: `git merge -q ${/up to ([0-9a-f]{40})/.exec(history)[1]}` });
  const delegating = [{ shell: `vp task create ${child} "Write the CHILD part"` }, { say: 'Delegated.' }];
  shop.mock.play(
    [...delegating, merge, (history) => ({ say: history.includes('The part is written.') ? 'Merged.' : 'No result.' })],
    { when: 'PARENT' },
  );
  shop.mock.play([{ shell: commit('part') }, { say: 'The part is written.' }], { when: 'CHILD' });

  const { sessionId, branch } = await shop.create([
    parent,
    `You are the PARENT. Ask @<${child}>.`,
    '--provider',
    'mock',
  ]);

  expect(await shop.settled()).toMatchObject([
    { title: parent, status: 'completed', detail: 'Delegated.' },
    { title: child, status: 'completed', detail: 'The part is written.', depth: 1 },
    { title: parent, status: 'completed', detail: 'Merged.', sessionId },
  ]);
  expect(shop.g('show', `${branch}:part`)).toBe('part');
});

test.for(['claude', 'codex'])("%s forks itself in the middle of a card's turn, with the key of -e", async (name) => {
  const shop = await realOffice([name]);
  shop.mock.play([
    { shell: 'vp task create --fork-self "Which fruit?" --sync' },
    (history) => ({ say: history.includes('APRICOT') ? 'The copy knows it.' : 'The copy has forgotten.' }),
    (history) => ({ shell: commit(history.includes('The copy knows it.') ? 'confirmed' : 'denied') }),
    { say: 'Done.' },
  ]);
  await shop.plan('Remember APRICOT');

  const key = `MOCK_KEY=${shop.keys.MOCK_KEY}`;
  const { output } = await shop.work(['--once', '--agent', name, '--provider', 'mock', '-e', key]);

  expect(shop.g('ls-tree', '--name-only', 'vp-1'), output).toContain('confirmed');
  expect(await shop.json(['session', 'list', '--all'])).toMatchObject([{ forkOf: 'VP-1', agent: name }]);
});

test.for(['claude', 'codex'])(
  'a fork that %s leaves for later knows nothing of what its source did next',
  async (name) => {
    const shop = await realOffice([name]);
    shop.mock.play([
      { shell: 'vp task create --fork-self "Which fruit?" --no-callback' },
      { shell: commit('BANANA') },
      { say: 'I chose BANANA.' },
      (history) => ({ say: ['APRICOT', 'BANANA'].filter((fruit) => history.includes(fruit)).join(' ') }),
    ]);

    await shop.create([name, 'Remember APRICOT', '--provider', 'mock']);

    const [source, fork] = await shop.settled();
    expect([source.detail, fork.detail, (await shop.status(fork.id)).work]).toEqual([
      'I chose BANANA.',
      'APRICOT',
      null,
    ]);
  },
);

test.for(['claude', 'codex'])(
  'a model unknown to %s fails its task, and an expired login only holds one',
  async (name) => {
    const shop = await realOffice([name]);
    shop.mock.script.scenario = 'unknown-model';
    expect(await shop.finish([name, 'Hello', '--provider', 'mock', '--model', 'typo'])).toMatchObject({
      status: 'failed',
    });
    shop.mock.script.scenario = 'expired-login';
    const { id } = await shop.create([name, 'Remember APRICOT', '--provider', 'mock']);
    await shop.reaches(id, "(finishedAt NOT NULL OR waiting LIKE '%could not authenticate%')");

    shop.mock.script.scenario = 'text';
    shop.mock.play([(history) => ({ say: history.includes('APRICOT') ? 'I will.' : 'What?' })]);
    await shop.cli(['board', 'resume']);

    expect(await shop.ended(id)).toMatchObject({ status: 'completed', result: 'I will.' });
  },
);
