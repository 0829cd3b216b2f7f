import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commit, office, script } from './office.js';

test('a task outlives its command, leaves its work on a branch of its own, and the daemon then leaves', async () => {
  const shop = await office();
  const gate = shop.gate();
  const before = shop.g('rev-parse', 'main');

  const { id, sessionId } = await shop.create([
    'mine',
    script(gate.wait, commit('one'), 'echo loose > two', 'echo Both'),
  ]);
  await gate.reached();
  const second = await shop.create(['--session-id', sessionId.slice(0, 5), script('cat one two')]);
  expect(await shop.json(['session', 'queue', 'list', sessionId])).toMatchObject([{ id: second.id }]);
  gate.open();

  const branch = `vp-session-${sessionId}`;
  expect(await shop.settled()).toMatchObject([
    { id, status: 'completed', detail: 'Both', branch, project: 'APP' },
    { id: second.id, status: 'completed', detail: 'one\nloose' },
  ]);
  expect(shop.g('ls-tree', '--name-only', branch)).toBe('README.md\none\ntwo');
  expect([shop.g('rev-parse', 'main'), shop.g('status', '--porcelain'), existsSync(shop.worktrees)]).toEqual([
    before,
    '',
    false,
  ]);
  expect(shop.promptOf(id)).toContain(`Your session id is ${sessionId}`);
  expect(await shop.daemon()).toBeUndefined();
});

test('an agent delegates from its sandbox, and its session is called back once with the result', async () => {
  const shop = await office();
  const child = shop.delegated(commit('found'), 'echo The answer is 42');

  await shop.create(['mine', script(`vp task create mine ${child}`)]);

  const [parent, delegated, callback, ...rest] = await shop.settled();
  expect(delegated).toMatchObject({
    status: 'completed',
    parentRunId: parent.id,
    depth: 1,
    callbackRunId: callback.id,
  });
  expect([callback, rest]).toMatchObject([{ status: 'completed', sessionId: parent.sessionId, depth: 0 }, []]);
  expect(shop.promptOf(callback.id)).toContain('The answer is 42');
  expect(shop.promptOf(callback.id)).toContain(shop.g('rev-parse', delegated.branch));
  expect((await shop.json(['session', 'list'])).map(({ id }) => id)).toEqual([parent.sessionId]);
});
