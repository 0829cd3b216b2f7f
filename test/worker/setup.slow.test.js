import { expect, test } from 'vitest';
import { workshop } from '../support/workshop.js';

test('a secret of several lines takes its own copies out of the cache, and no file with a common line', async () => {
  const shop = await workshop();
  shop.write(
    'home/key',
    '{\n  "type": "account",\n  "key": "Zk3v9QmT7xLp2RwY8cNb",\n  "for": "the registry of the whole team"\n}\n',
  );
  shop.configure({ repositories: { [shop.repo]: { setup: { secrets: { KEY: 'file:~/key' } } } } });
  await shop.plan();

  const copies = 'echo "$KEY" > deps/whole; echo "$KEY" | grep key > deps/part';
  await shop.work(['--setup', `mkdir deps; echo 'function f() {}' > deps/code.js; ${copies}`, '--verify', 'ls deps']);

  expect((await shop.show()).reports[0].verifyOutput).toBe('code.js\n');
});
