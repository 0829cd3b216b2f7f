import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KINDS } from '../support/sandboxes.js';
import { COMMIT, workshop } from '../support/workshop.js';

const files = {
  'README.md': 'An app.\n',
  'package-lock.json': 'one\n',
  'apps/api/index.js': '',
  '.gitignore': '.env\n*.local\n',
};
const INSTALL = `echo ran >> "$SHARED/setups"; mkdir -p node_modules apps/api/node_modules ~/.cache/tool
  cp package-lock.json node_modules/dep; echo nested > apps/api/node_modules/dep; echo cached > ~/.cache/tool/x`;
const LOOK = 'cat node_modules/dep apps/api/node_modules/dep ~/.cache/tool/x';
const setups = (shop) => shop.read('setups').split('\n').length - 1;

test.for(KINDS)('in %s, setup runs once, and each card and each verify gets an unspoilt copy', async (kind) => {
  const spoil = 'echo spoilt | tee node_modules/dep apps/api/node_modules/dep ~/.cache/tool/x ~/.stray cheat.local';
  const shop = await workshop({ kind, files, script: `${LOOK} > "$SHARED/$VP_TASK_KEY"; ${spoil}; ${COMMIT}` });
  await shop.plan();
  await shop.plan();

  await shop.work([
    '--setup',
    INSTALL,
    '--verify',
    `${LOOK}; test ! -e cheat.local -a ! -e ~/.stray`,
    '--repair',
    '0',
    '--max',
    '2',
  ]);

  expect(setups(shop)).toBe(1);
  for (const key of ['VP-1', 'VP-2']) {
    expect(shop.read(key)).toBe('one\nnested\ncached\n');
    expect((await shop.show(key)).reports).toMatchObject([{ outcome: 'done', verifyOutput: 'one\nnested\ncached\n' }]);
    expect(shop.g('diff', '--name-only', 'main', key.toLowerCase())).toBe('work.txt');
  }
  expect(readdirSync(join(shop.stateDir, 'homes'))).toEqual([]);
});

test('verify gets back what the agent removed, added or swapped inside an installed folder, and keeps the rest', async () => {
  const script = `stat -c %z node_modules/kept > "$SHARED/kept"; cd node_modules; rm -r gone; touch added; mv a c; mv b a; mv c b; cd ..; ${COMMIT}`;
  const shop = await workshop({ files, script });
  await shop.plan();

  const setup = 'for name in a b gone kept; do mkdir -p node_modules/$name; echo $name > node_modules/$name/x; done';
  await shop.work([
    '--setup',
    setup,
    '--verify',
    'ls node_modules | xargs; cat node_modules/*/x | xargs; stat -c %z node_modules/kept',
  ]);

  expect((await shop.show()).reports[0].verifyOutput).toBe(`a b gone kept\na b gone kept\n${shop.read('kept')}`);
});

test('the cache outlives the worker, and is missed when the lock file, the command or its script changes', async () => {
  const shop = await workshop({ files: { ...files, 'install.sh': INSTALL }, config: { setup: 'sh ./install.sh' } });
  const after = async (change, ...args) => {
    if (change) shop.write(join(shop.repo, change[0]), change[1]);
    shop.g('commit', '-qam', 'Change', '--allow-empty');
    await shop.plan();
    await shop.work(args);
    return setups(shop);
  };

  expect(await after()).toBe(1);
  expect(await after(['README.md', 'Newer'])).toBe(1);
  expect(await after(['package-lock.json', 'two'])).toBe(2);
  expect(await after(['install.sh', `${INSTALL}\n`])).toBe(3);
  expect(await after(undefined, '--setup', 'sh install.sh && true')).toBe(4);
});

test('setup reruns for verify when the agent changed a lock file, and no other card gets that result', async () => {
  const shop = await workshop({ files, script: 'echo two > package-lock.json; echo "cat .poison" > run.sh' });
  await shop.plan();
  await shop.work(['--setup', INSTALL, '--verify', 'cat node_modules/dep']);
  expect([setups(shop), (await shop.show()).reports[0].verifyOutput]).toEqual([2, 'two\n']);

  shop.g('merge', '-q', 'vp-1');
  shop.setScript(COMMIT);
  await shop.plan();
  await shop.work(['--setup', INSTALL]);
  expect(setups(shop)).toBe(3);
});

test("a lock file that breaks setup goes back to the agent, which gets the base's dependencies to mend it", async () => {
  const script = `if grep -q 'bad lock'; then cp node_modules/dep package-lock.json; ${COMMIT}; else echo bad > package-lock.json; fi`;
  const shop = await workshop({ files, script });
  await shop.plan();

  await shop.work([
    '--setup',
    `if grep -q bad package-lock.json; then echo "bad $(echo lock)"; exit 1; fi; ${INSTALL}`,
    '--verify',
    'true',
  ]);

  expect((await shop.show()).reports).toMatchObject([
    { outcome: 'done', summary: expect.stringContaining('Round 1: The setup command') },
  ]);
});

test("a setup that installs hooks changes nothing of the user's, and one that fails is neither counted nor cached", async () => {
  const shop = await workshop({ files });
  const husky =
    'mkdir -p .husky/_; echo "exit 1" > .husky/_/pre-commit; git config core.hooksPath .husky/_; echo changed > README.md';
  const setup = ['--setup', `${husky}; test -e "$SHARED/network" || { echo no network; exit 7; }`];
  const config = shop.g('config', '--local', '--list');
  await shop.plan();

  expect(await shop.work(setup)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('exited with code 7: no network'),
  });
  expect([(await shop.show()).card.attempts, shop.starts()]).toEqual([0, []]);

  shop.write('shared/network', '');
  shop.g('commit', '-qm', 'Mend the setup', '--allow-empty');
  await shop.cli(['board', 'resume']);
  await shop.work(setup);
  expect([(await shop.show()).card.column, shop.g('rev-parse', 'vp-1~1')]).toEqual([
    'review',
    shop.g('rev-parse', 'main'),
  ]);
  expect([shop.g('config', '--local', '--list'), shop.g('diff', '--name-only', 'main', 'vp-1')]).toEqual([
    config,
    'work.txt',
  ]);
});

test.for([
  ['no sandbox', { kind: 'none' }, []],
  ['verify on the host', {}, ['--verify-on', 'host']],
])('with %s, what setup builds works at the path where it is used', async ([, options, args]) => {
  const shop = await workshop({ ...options, files, script: `echo spoilt > venv/run; ${COMMIT}` });
  await shop.plan();

  await shop.work([...args, '--setup', 'mkdir venv; echo "cat $PWD/work.txt" > venv/run', '--verify', 'sh venv/run']);

  expect((await shop.show()).reports).toMatchObject([{ outcome: 'done', verifyOutput: 'VP-1\n' }]);
  expect(shop.g('diff', '--name-only', 'main', 'vp-1')).toBe('work.txt');
});

test('variables, mounts and secrets reach only their phase, and a secret is neither cached nor printed', async () => {
  const look = (phase) =>
    `{ echo "$EVERY,$OWN,$NPM_TOKEN"; cat /wheels/x ~/.npmrc node_modules/*; } > "$SHARED/${phase}" 2>/dev/null; true`;
  const shop = await workshop({ files, script: `${look('agent')}; ${COMMIT}` });
  const own = {
    env: { OWN: 'setup' },
    mounts: [`${shop.write('wheel', 'wheel\n')}:/wheels/x:ro`],
    secrets: { NPM_TOKEN: 'file:~/token' },
  };
  shop.write('home/token', 'npm_secret_value\n');
  shop.configure({
    repositories: {
      '~/src/app/': { env: { EVERY: 'all' }, setup: own, verify: { secrets: { OWN: 'env:FROM_CRON' } } },
    },
  });
  await shop.plan();

  const setup = `${look('setup')}; mkdir node_modules; echo dep > node_modules/dep; echo "token=$NPM_TOKEN" | tee ~/.npmrc node_modules/.npmrc node_modules/log`;
  await shop.work(['--setup', setup, '--verify', `echo $OWN; ${look('verify')}`], {
    env: { FROM_CRON: 'db-password' },
  });

  expect(['setup', 'agent', 'verify'].map(shop.read)).toEqual([
    'all,setup,npm_secret_value\nwheel\n',
    'all,,\ndep\n',
    'all,db-password,\ndep\n',
  ]);
  expect(() => shop.run('grep', ['-rlE', 'npm_secret_value|db-password', shop.stateDir])).toThrow();
  expect((await shop.show()).reports[0].verifyOutput).toBe('[redacted]\n');
});

test('a secret that is not set is refused before any claim', async () => {
  const shop = await workshop();
  shop.configure({ repositories: { [shop.repo]: { setup: { secrets: { NPM_TOKEN: 'env:UNSET' } } } } });
  await shop.plan();

  expect(await shop.work()).toMatchObject({ code: 1, stderr: expect.stringMatching(/NPM_TOKEN.*env:UNSET/) });
  expect((await shop.show()).history).toEqual([]);
});

test.for([
  ['empties .gitignore', `: > .gitignore; ${COMMIT}`],
  ['un-ignores it', `echo '!.env' > .gitignore; echo x > work.txt`],
  [
    'forces it into a commit and removes it again',
    `git add -f apps/api/.env; ${COMMIT}; git rm -q --cached apps/api/.env; git commit -qm Oops`,
  ],
])('only the listed file is copied, and it is never committed, though the agent %s', async ([, script]) => {
  const shop = await workshop({
    files: { ...files, '.vibepod/config.yaml': 'copy: ["apps/*/.env"]' },
    script: `cat apps/api/.env; ${script}`,
  });
  const env = shop.write(join(shop.repo, 'apps/api/.env'), 'API_KEY="from-the-env-file"\n');
  shop.write(join(shop.repo, 'notes.local'), 'private');
  await shop.plan();

  await shop.work(['--verify', 'grep -q from-the apps/api/.env && test ! -e notes.local']);

  expect((await shop.show()).reports).toMatchObject([
    { outcome: 'done', summary: expect.stringContaining('API_KEY="[redacted]"') },
  ]);
  expect(() => shop.g('cat-file', '-e', shop.g('hash-object', env))).toThrow();
  expect(shop.g('ls-tree', '--name-only', 'vp-1')).toContain('work.txt');
});

test('nothing is copied through a link that the agent put in place of a folder', async () => {
  const shop = await workshop({ files, config: { copy: ['apps/api/.env'] } });
  const victim = shop.write('home/victim/.env', 'untouched');
  shop.write(join(shop.repo, 'apps/api/.env'), 'copied');
  shop.setScript(`rm -rf apps/api; ln -s ${shop.home}/victim apps/api; ${COMMIT}`);
  await shop.plan();

  await shop.work(['--setup', INSTALL, '--verify', 'true']);

  expect([shop.run('cat', [victim]), existsSync(join(shop.home, 'victim/node_modules'))]).toEqual(['untouched', false]);
  expect((await shop.show()).card.column).toBe('review');
});
