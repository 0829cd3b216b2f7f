import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { acquireLock, tryLock } from '../../src/store/lock.ts';
import { Store } from '../../src/store/store.ts';
import { scratch } from '../support/scratch.js';

test('the state folder is private, and a store from a newer vp is refused untouched', async () => {
  const machine = scratch();
  await machine.ok(['task', 'list']);
  expect(statSync(machine.stateDir).mode & 0o777).toBe(0o700);
  const store = new Store(machine.stateDir);
  store.run('PRAGMA user_version = 999');

  expect(await machine.vp(['task', 'list'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/format 999.*Upgrade/),
  });

  expect(store.get('PRAGMA user_version').user_version).toBe(999);
  store.close();
});

test('a lock goes to its waiters in the order they came, in a folder too deep for a socket path', async () => {
  const folder = join(scratch().root, 'deep'.repeat(50));
  const first = await acquireLock(folder, 'x');
  const order = [];
  const waiting = [];
  const gaveUp = new AbortController();
  for (const name of ['a', 'b', 'c']) {
    await new Promise((onWait) => {
      const turn = acquireLock(folder, 'x', { onWait, signal: name === 'b' ? gaveUp.signal : undefined });
      waiting.push(
        turn.then(
          (lock) => order.push(name) && lock.release(),
          () => {},
        ),
      );
    });
  }
  gaveUp.abort();
  expect([await tryLock(folder, 'x'), order]).toEqual([undefined, []]);

  first.release();
  await Promise.all(waiting);

  expect(order).toEqual(['a', 'c']);
});

test('of many who ask for a lock at once, one holds it at a time', async () => {
  const folder = scratch().root;
  const holders = [];
  let inside = 0;

  await Promise.all(
    Array.from({ length: 30 }, async () => {
      const lock = await acquireLock(folder, 'x');
      holders.push(++inside);
      await setImmediate();
      inside--;
      lock.release();
    }),
  );

  expect(holders).toEqual(Array(30).fill(1));
});
