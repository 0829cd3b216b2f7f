import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { needPrograms } from '../support/sandboxes.js';
import { VP } from '../support/scratch.js';
import { workshop } from '../support/workshop.js';

const init = (shop, ...args) => shop.vp(['init', '-a', 'mine', ...args], { cwd: shop.repo });
const written = (shop, name = 'config.yaml') => readFileSync(join(shop.repo, '.vibepod', name), 'utf8');

test('a real npm install, with its links, serves the first card', async () => {
  const shop = await workshop({
    files: {
      'package.json': JSON.stringify({ scripts: { test: 'tool' }, dependencies: { tool: 'file:tool' } }),
      '.npmrc': 'audit=false\nupdate-notifier=false\n',
      'tool/package.json': JSON.stringify({ name: 'tool', version: '1.0.0', bin: 'tool.sh' }),
      'tool/tool.sh': '#!/bin/sh\necho from the tool\n',
    },
  });
  shop.g('update-index', '--chmod=+x', 'tool/tool.sh');
  shop.g('commit', '-qm', 'Make the tool executable');

  expect(await init(shop, '--yes')).toMatchObject({ code: 0, stdout: expect.stringContaining('from the tool') });
  await shop.plan();

  expect((await shop.work()).stdout).not.toContain('Setting up');
  expect([written(shop), (await shop.show()).card.column]).toEqual([
    'setup: npm install\nverify: npm test\n',
    'review',
  ]);
});

test.for([
  [['--setup', 'echo no registry; exit 4', '-y'], /setup command .* code 4: no registry\.\n.*under repositories/],
  [['--verify', 'no-such-program', '-y'], /put it on your PATH/],
  [['--verify', 'cat .env', '-y'], /ignored files \(\.env\) listed under copy/],
  [['--base', 'nowhere', '-y'], /"nowhere" is not a branch/],
  [['--repo', '~', '-y'], /not in a git repository/],
])('init %j fails, and says what to change', async ([args, message]) => {
  const shop = await workshop({ files: { '.gitignore': '.env\n' } });
  shop.write(join(shop.repo, '.env'), 'A=1');
  expect(await init(shop, ...args)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
});

test("with no sandbox, a repository's own command runs only when it is typed", async () => {
  const shop = await workshop({ kind: 'none', files: { '.vibepod/config.yaml': 'verify: touch $SHARED/ran\n' } });

  expect(await init(shop, '-y')).toMatchObject({ code: 1, stderr: expect.stringContaining('with no sandbox') });
  expect(existsSync(join(shop.shared, 'ran'))).toBe(false);
  expect((await init(shop, '-y', '--verify', 'test -d .')).stdout).toContain("--agent mine --verify 'test -d .'");
});

test('on a terminal the proposals can be edited or cleared', async (context) => {
  needPrograms(context, 'script');
  const shop = await workshop({ files: { '.vibepod/config.yaml': '# Ours\nsetup: false\nverify: echo one\n' } });
  const child = spawn('script', ['-qec', `${process.execPath} ${VP} init -a mine`, '/dev/null'], {
    cwd: shop.repo,
    env: shop.env,
  });
  onTestFinished(() => child.kill('SIGKILL'));
  let screen = '';
  child.stdout.on('data', (text) => {
    screen += text;
  });
  const closed = once(child, 'close');

  for (const [draft, keys] of [
    ['false', '\u0015\r'],
    ['echo one', ' two\r'],
  ]) {
    while (!screen.includes(draft)) await once(child.stdout, 'data');
    child.stdin.write(keys);
  }

  expect((await closed)[0]).toBe(0);
  expect(written(shop)).toBe('# Ours\nsetup: ""\nverify: echo one two\n');
});

test('an interrupted init leaves no checkout and caches nothing', async () => {
  const shop = await workshop();
  const gate = shop.gate();
  const args = ['init', '-a', 'mine', '-y', '--setup', gate.wait];
  const first = shop.start(args, { cwd: shop.repo });
  await gate.reached();
  first.child.kill('SIGINT');

  expect([(await first.done).code, existsSync(shop.worktrees)]).toEqual([130, false]);
  const second = shop.start(args, { cwd: shop.repo });
  await gate.reached();
  gate.open();
  expect((await second.done).code).toBe(0);
});

test("a container gets an overlay with what its image lacks, and one's own overlay is left alone", async () => {
  const shop = await workshop({ kind: 'podman', files: { Makefile: 'test:\n' } });
  // Stands in for the package manager, which would need a network.
  shop.write('image/apt-get', `#!/bin/sh\necho "echo made with $*" > /usr/bin/make; chmod +x /usr/bin/make\n`, 0o755);
  shop.write('image/Dockerfile', `FROM ${shop.image}\nCOPY apt-get /usr/bin/\n`);
  const image = 'localhost/vp-test-packages:latest';
  shop.client('build', '--network=none', '--tag', image, join(shop.root, 'image'));
  shop.configure({ agents: { mine: { image } } });

  expect((await init(shop, '-y')).stdout).toContain('made with install -y --no-install-recommends build-essential');

  const own = shop.write(join(shop.repo, '.vibepod/overlay/Dockerfile'), 'ENV OURS=1\n');
  const { code, stdout } = await init(shop, '-y');
  expect([code, written(shop, 'overlay/Dockerfile')]).toEqual([1, 'ENV OURS=1\n']);
  expect(stdout).toContain(`The image has no make. Add the steps that install it to ${own}`);
});
