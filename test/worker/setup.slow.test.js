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

test("only setup's own secrets take files out of its result, and those are named", async () => {
  const shop = await workshop();
  const secrets = { setup: { secrets: { TOKEN: 'env:TOKEN' } }, verify: { secrets: { PASSWORD: 'env:PASSWORD' } } };
  shop.configure({ repositories: { [shop.repo]: secrets } });
  await shop.plan();

  const setup = 'mkdir deps; echo postgres > deps/driver; echo "$TOKEN" | tee deps/rc > ~/.rc';
  const { stdout, stderr } = await shop.work(['--setup', setup, '--verify', 'ls deps'], {
    env: { TOKEN: 'the-registry-token', PASSWORD: 'postgres' },
  });

  expect((await shop.show()).reports[0].verifyOutput).toBe('driver\n');
  expect(stdout + stderr).toContain('for holding a secret: deps/rc, ~/.rc');
});

test('what an agent writes in a folder that setup created is named and rescued', async () => {
  const shop = await workshop({ script: `echo mine | tee generated/new.js > node_modules/cache; ${COMMIT}` });
  await shop.plan();

  await shop.work(['--setup', 'mkdir generated node_modules; echo theirs > generated/old.js']);

  const rescued = shop.g('for-each-ref', '--format=%(refname)').match(/\S*ignored\S*/)[0];
  expect(shop.g('ls-tree', '-r', '--name-only', rescued)).toBe('generated/new.js');
  expect(JSON.stringify((await shop.show()).reports)).toContain('not on the branch: generated/new.js');
  expect(shop.g('diff', '--name-only', 'main', 'vp-1')).toBe('work.txt');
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
