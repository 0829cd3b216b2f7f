import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { extraFreedom } from '../../src/runs/launch.ts';
import { callBack } from '../../src/runs/queue/callback.ts';
import { cancelRun } from '../../src/runs/queue/cancel.ts';
import { enqueue } from '../../src/runs/queue/enqueue.ts';
import { begin, endRun, noteStage, recoverQueued } from '../../src/runs/queue/states.ts';
import { textFor } from '../../src/runs/queue/text.ts';
import { readRun, removeRuns } from '../../src/runs/records.ts';
import { expireSessions } from '../../src/runs/sessions/expiry.ts';
import { readSession } from '../../src/runs/sessions/records.ts';
import { keepVariables, variablesFolder } from '../../src/runs/sessions/variables.ts';
import { Store } from '../../src/store/store.ts';
import { scratch } from '../support/scratch.js';

const scope = { board: 'embedded', project: 'VP', repository: '/app' };

function queue() {
  const store = new Store(scratch().stateDir);
  onTestFinished(() => store.close());
  const order = (more) =>
    enqueue(store, { kind: 'agent', scope, message: 'Work', delivery: 'steer', target: { agent: 'stub' }, ...more });
  return { store, order };
}

test('an order that is enqueued twice adds one run and one session', () => {
  const { store, order } = queue();
  expect(order({ orderId: 'once' }).id).toBe(order({ orderId: 'once' }).id);
  expect(store.all('SELECT id FROM sessions')).toHaveLength(1);
});

test('whatever the crashes and cancels, a message is sent at most twice, never after it was heard, and ends once', async () => {
  const { store, order } = queue();
  const steps = fc.array(fc.constantFrom('begin', 'send', 'hear', 'finish', 'crash', 'crash', 'cancel'), {
    maxLength: 25,
  });
  const property = fc.asyncProperty(steps, async (sequence) => {
    const { id } = order();
    let [stage, sent, heard, ending] = ['queued', 0, false, undefined];
    for (const step of [...sequence, 'crash']) {
      if (step === 'begin' && begin(store, id, 'dead')) stage = 'begun';
      else if (step === 'send' && stage === 'begun') {
        expect(heard).toBe(false);
        expect(/interrupted/.test(textFor(store, { agents: {} }, scope, id))).toBe(sent > 0);
        noteStage(store, id, 'sent');
        [stage, sent] = ['sent', sent + 1];
      } else if (step === 'hear' && stage === 'sent') {
        noteStage(store, id, 'heard');
        heard = true;
      } else if (step === 'finish' && heard) endRun(store, id, { status: 'completed', detail: 'Done' });
      else if (step === 'cancel') await cancelRun(store, id);
      else if (step === 'crash') {
        recoverQueued(store, 'dead');
        stage = 'queued';
      }
      const { status, finishedAt } = readRun(store, id);
      if (ending) expect(status).toBe(ending);
      if (finishedAt) ending = status;
    }
    expect(sent).toBeLessThanOrEqual(2);
    expect(readRun(store, id).status).not.toBe('running');
    if (sent === 0 && !sequence.includes('cancel')) expect(readRun(store, id).status).toBe('queued');
  });
  await fc.assert(property, { numRuns: 100 });
});

test('runs that shared a turn call a session back once, and an empty success not at all', () => {
  const { store, order } = queue();
  const callbackSessionId = order().sessionId;
  const [lead, silent] = [order({ callbackSessionId }), order({ callbackSessionId })];
  const joined = order({ callbackSessionId, target: { session: lead.sessionId } });
  begin(store, joined.id, 'daemon', lead.id);
  endRun(store, [lead.id, joined.id], { status: 'completed', detail: 'Done' });
  endRun(store, silent.id, { status: 'completed', detail: ' \n' });

  for (const { id } of [lead, joined, silent]) callBack(store, readRun(store, id));

  expect(store.all('SELECT callbackOf FROM runs WHERE callbackOf NOT NULL')).toEqual([{ callbackOf: lead.id }]);
});

test('only bracketed references are explained, and only within the project', () => {
  const { store, order } = queue();
  const ours = order({ message: 'Ours' }).sessionId;
  const theirs = order({ message: 'Secret', scope: { ...scope, project: 'X' } }).sessionId;
  const { id } = order({ message: `Ask @<codex> and @<nobody>, not @claude. See #<${ours}>, #<${theirs}> and #12.` });

  expect(textFor(store, { agents: {} }, scope, id).split('References:\n')[1].split('\n')).toEqual([
    expect.stringContaining('@<codex> is an agent'),
    '- @<nobody> is not an enabled agent.',
    expect.stringContaining(`#<${ours}> is a session of stub, "Ours"`),
    `- #<${theirs}> is not a session of this project.`,
  ]);
});

test('an old session is forgotten with its variables, unless a run still needs it', () => {
  const { store, order } = queue();
  const open = () =>
    order({ target: { agent: 'stub', launch: { variables: keepVariables(store, { KEY: 'value' }) } } });
  const [gone, kept] = [open(), open()];
  removeRuns(store, [gone.id]);

  expireSessions(store, new Date(0));
  expect(store.all('SELECT id FROM sessions')).toHaveLength(2);
  expireSessions(store, new Date(Date.now() + 60_000));

  expect(store.all('SELECT id FROM sessions')).toEqual([{ id: kept.sessionId }]);
  expect(readdirSync(variablesFolder(store))).toEqual([`${readSession(store, kept.sessionId).launch.variables}.json`]);
});

test('confinement cannot be shed in steps', () => {
  const launch = fc.record({
    sandbox: fc.constantFrom('auto', 'none'),
    network: fc.constantFrom(undefined, 'none', 'host', 'lab'),
    permissions: fc.constantFrom('auto', 'ask'),
  });
  const property = fc.property(launch, launch, launch, (first, second, third) => {
    if (!extraFreedom(second, first) && !extraFreedom(third, second))
      expect(extraFreedom(third, first)).toBeUndefined();
  });
  fc.assert(property, { numRuns: 2000 });
  expect(extraFreedom({}, { network: 'none' })).toBe('has a wider network');
});
