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

test.each([
  ['ask-then-finish', 'I have my answer.'],
  ['permission-then-finish', 'I have permission.'],
])('%s goes on once it is answered', async (script, said) => {
  const { result, textOf } = await withStub().turn({ env: { VP_STUB_SCRIPT: script } });
  expect([result.ok, textOf('text')[0]]).toEqual([true, said]);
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
