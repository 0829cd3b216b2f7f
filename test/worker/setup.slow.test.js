import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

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

test('a value written to a copied .env while the worker runs is in no report', async () => {
  const shop = await workshop({ files: { '.gitignore': '.env\n' } });
  const gate = shop.gate();
  shop.setScript(`${gate.wait}; rm .env; ${COMMIT}`);
  shop.write(`${shop.repo}/.vibepod/config.yaml`, 'copy: [.env]\n');
  shop.write(`${shop.repo}/.env`, 'API_TOKEN=the-first-token\n');
  await shop.plan();

  const worker = shop.startWork(['--verify', 'cat .env']);
  await gate.reached();
  shop.write(`${shop.repo}/.env`, 'API_TOKEN=the-second-token\n');
  gate.open();
  await worker.done;

  expect((await shop.show()).reports[0].verifyOutput).toBe('API_TOKEN=[redacted]\n');
});
