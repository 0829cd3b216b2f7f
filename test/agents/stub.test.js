import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { agentOn, workshop } from './turns.js';

function withStub() {
  const machine = scratch();
  machine.configure({ sandbox: 'bubblewrap', network: 'none' });
  return workshop(machine, 'stub');
}

test('it commits a file named for the card, and again when it is resumed', async () => {
  const { turn, git } = withStub();
  const first = await turn();
  const second = await turn({ resume: first.id });

  expect([second.result.ok, second.exit.code, second.id]).toEqual([true, 0, first.id]);
  expect(git('log', '--format=', '--name-only')).toBe('stub-VP-7.txt\nstub-VP-7.txt\nREADME.md');
});

/** What the stub's tools were asked for, with `answer` as the person's reply. */
function recording(answer) {
  const calls = [];
  const services = {
    report: async (kind) => `${calls.push(kind)}`,
    ask: async ({ text, choices }) => calls.push(`${text} ${choices}`) && answer,
  };
  return { calls, services };
}

test('it reports progress, then done', async () => {
  const { calls, services } = recording();
  expect([(await withStub().turn({ services })).result.ok, calls]).toEqual([true, ['progress', 'done']]);
});

test('ask-then-finish asks through the MCP server, is blocked by no answer, and finishes when resumed', async () => {
  const { turn } = withStub();
  const prompt = 'stub: ask-then-finish';
  const [unanswered, resumed, answered] = [recording(), recording(), recording('Yes')];

  const first = await turn({ prompt, services: unanswered.services });
  await turn({ prompt, services: resumed.services, resume: first.id });
  await turn({ prompt, services: answered.services, resume: first.id });

  expect(first.result.message).toBe('NEEDS INPUT: Shall I write the file?');
  expect([unanswered.calls, resumed.calls, answered.calls]).toEqual([
    ['Shall I write the file? Yes,No', 'blocked'],
    ['progress', 'done'],
    ['Shall I write the file? Yes,No', 'progress', 'done'],
  ]);
});

test.each([
  ['allowed', async () => ({ allow: true }), 'done'],
  ['denied', async () => ({ allow: false }), 'blocked'],
  ['left without a decision', () => Promise.reject(new Error('The desk is closed.')), 'blocked'],
])('permission-then-finish, %s', async (_, permit, last) => {
  const { calls, services } = recording();
  await withStub().turn({ prompt: 'stub: permission-then-finish', services, person: { permit }, ikwid: true });
  expect(calls.at(-1)).toBe(last);
});

test.each([
  ['steer-then-finish', 'Waiting for a message.'],
  ['report-and-finish', 'Done: committed stub-VP-7.txt.'],
])('%s answers a steer sent on "%s", and refuses one after its turn', async (script, cue) => {
  const message = 'Use "tabs" \\ $(id)\nplease';
  let steered;
  const { result, conversation, all } = await withStub().turn({
    prompt: `stub: ${script}`,
    onEvent({ text }, { steer }) {
      if (text === cue) steered = steer(message);
    },
  });
  expect([await steered, await conversation.steer('Late.'), all('end').length]).toEqual(['taken', 'refused', 1]);
  expect(result.message).toContain(`Heard: ${message}`);
  expect(result.message).toContain('Done: committed');
});

test('a fork has a new id and the turns of its source, which it leaves alone', async () => {
  const { turn } = withStub();
  const { id } = await turn();
  const fork = await turn({ session: 'fork', forkFrom: 'session', resume: id });
  const source = await turn({ resume: id });

  expect(fork.id).not.toBe(id);
  expect([fork.textOf('text')[0], source.textOf('text')[0]]).toEqual(
    [fork.id, id].map((one) => `Turn 2 of session ${one}.`),
  );
});

test("a line of the card outranks the variable's script", async () => {
  const { result, exit } = await withStub().turn({
    prompt: 'Fix it.\r\nStub: crash \r\n',
    env: { VP_STUB_SCRIPT: 'hang' },
  });
  expect([result, exit.code]).toEqual([undefined, 3]);
});

test('usage-limit ends its turn with the time at which the window opens', async () => {
  const { result } = await withStub().turn({ env: { VP_STUB_SCRIPT: 'usage-limit', VP_STUB_EXIT: '1' } });
  expect(result).toMatchObject({ ok: false, fault: { kind: 'usage-limit' } });
  expect(result.fault.resetsAt).toBeGreaterThan(Date.now());
});

test('an unknown script is refused, from the variable or from a card', async () => {
  expect(() => agentOn(scratch(), { name: 'stub', env: { VP_STUB_SCRIPT: 'dance' } })).toThrow(/"dance".*crash, hang/);
  const { result } = await withStub().turn({ prompt: 'stub: dance' });
  expect(result).toMatchObject({ ok: false, message: expect.stringMatching(/dance.*crash, hang/) });
});
