import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { IS_ROOT, need } from '../support/sandboxes.js';
import { owning } from '../support/sandboxes-owner.js';
import { SYSTEM_PATH } from '../support/scratch.js';
import { TOOLCHAINS } from '../support/toolchains.js';

const withPath = (...folders) => ({ env: { PATH: [...folders, SYSTEM_PATH].join(':') } });
const readable = (files) => `for file in ${files.join(' ')}; do grep -sl . $file; done; true`;

async function home(context) {
  const machine = await owning(context, 'bubblewrap', { ordinaryUser: true });
  const at = (path) => join(machine.home, path);
  const file = (path, content = 'secret\n') => machine.write(at(path), content);
  const script = (path, body) => machine.write(at(path), `#!/bin/sh\n${body}\n`, 0o755);
  function link(path, target) {
    mkdirSync(dirname(at(path)), { recursive: true });
    symlinkSync(target, at(path));
  }
  return { ...machine, at, file, script, link };
}

test.for(Object.keys(TOOLCHAINS))(
  '%s under the home folder works, read-only, even with HOME moved',
  async (name, context) => {
    const machine = await home(context);
    const { path, command, output } = TOOLCHAINS[name](context, machine);
    const script = `${command} && ! touch ${path}/planted 2>/dev/null`;
    const result = await machine.launch(script, { host: withPath(path), launch: { env: { HOME: '/tmp' } } });
    expect(result).toMatchObject({ exit: { code: 0 }, stdout: expect.stringMatching(output) });
  },
);

test('links and shims lead to their installations, and the credentials beside them stay hidden', async (context) => {
  const { at, file, script, link, launch } = await home(context);
  link('.local/bin/native', script('.local/share/native/versions/2.1', 'echo native'));
  script('.tools/node_modules/wrapped/bin/run', 'exec "$(dirname "$(readlink -f "$0")")/../../wrapped-linux/run"');
  script('.tools/node_modules/wrapped-linux/run', 'echo wrapped');
  link('.tools/node_modules/.bin/wrapped', '../wrapped/bin/run');
  script('.local/bin/shimmed', `exec "${script('apps/my shimmed/run', 'echo shimmed')}" "$@"`);
  script('.pyenv/shims/managed', 'exec "$PYENV_ROOT/versions/$(cat "$PYENV_ROOT/version")/bin/managed"');
  file('.pyenv/version', 'linked');
  link('.pyenv/versions/linked', dirname(dirname(script('builds/3/bin/managed', 'echo managed'))));
  script('.asdf/shims/pinned', 'exec "$ASDF_DATA_DIR/installs/$(cat ~/.tool-versions)/pinned"');
  script('.asdf/installs/1/pinned', 'echo pinned');
  file('.tool-versions', '1');
  link('.volta/bin/pinned-too', script('.volta/bin/volta-shim', 'exec "$VOLTA_HOME/tools/image/run"'));
  script('.volta/tools/image/run', 'echo volta');
  script('.cargo/bin/crate', 'echo crate');
  script('node/bin/prefixed', 'cat ~/node/lib/word');
  file('node/lib/word', 'prefixed\n');
  file('.local/lib/word');
  const secrets = [
    ...[
      '.cargo/credentials.toml',
      '.local/share/keyrings/login',
      '.npmrc',
      '.tools/.env',
      'apps/other',
      'node/.env',
    ].map((path) => file(path)),
    file('node/etc/npmrc', '//registry.invalid/:_authToken=dummy\n'),
  ];
  const folders = [
    '.local/bin',
    '.tools/node_modules/.bin',
    '.pyenv/shims',
    '.asdf/shims',
    '.volta/bin',
    '.cargo/bin',
    'node/bin',
    '.',
    '.cargo',
    '.local/share',
    '..',
  ];

  const result = await launch(
    `native; wrapped; shimmed; managed; pinned; pinned-too; crate; prefixed; ${readable(secrets)}`,
    {
      host: withPath(...folders.map(at)),
    },
  );
  expect(result).toMatchObject({
    stderr: '',
    stdout: 'native\nwrapped\nshimmed\nmanaged\npinned\nvolta\ncrate\nprefixed\n',
  });
});

test("a script on PATH that sets the board's token is hidden, and its neighbours are not", async (context) => {
  const { at, script, link, launch } = await home(context);
  const wrapper = script('bin/night', 'export VP_BOARD_TOKEN=vbp_dummy\nvp board work');
  link('bin/linked', script('dotfiles/night', 'VP_BOARD_TOKEN="vbp_dummy" vp board work'));
  script('bin/tool', 'echo tool');
  const result = await launch(`tool; ${readable([wrapper, at('bin/linked')])}`, { host: withPath(at('bin')) });
  expect(result.stdout).toBe('tool\n');
});

test("the checkout and vp's folders stay hidden, even on PATH or inside a toolchain", async (context) => {
  const { at, file, script, link, launch } = await home(context);
  script('tools/bin/tool', 'echo tool');
  file('tools/lib/word');
  const inCheckout = script('tools/app/node_modules/.bin/own', 'echo own');
  link('tools/bin/linked', inCheckout);
  const hidden = [inCheckout, file('tools/app/notes'), file('tools/config/config.yaml'), at('tools/state/vp.db')];
  const { env } = withPath(at('tools/bin'), dirname(inCheckout), at('tools/config'));
  const options = {
    request: { repositoryRoot: at('tools/app') },
    host: { env: { ...env, VP_CONFIG_DIR: at('tools/config'), VP_STATE_DIR: at('tools/state') } },
  };
  expect((await launch(`tool; own; linked; ${readable(hidden)}`, options)).stdout).toBe('tool\n');
  const { error } = await launch('', { ...options, agent: { program: inCheckout } });
  expect(error.message).toMatch(/hidden from the sandbox.*agents\.mine\.mounts/);
});

test('an agent named by its path is visible, and its neighbours are not', async (context) => {
  const { file, script, launch } = await home(context);
  const program = script('agents/mine.sh', 'echo mine');
  const result = await launch(`${program}; ${readable([file('agents/notes')])}`, {
    agent: { program },
    has: [program, 'git', 'absent', '/etc/passwd'],
  });
  expect(result).toMatchObject({ stdout: 'mine\n', has: [true, true, false, false] });
});

test("cron's short PATH finds what the terminal's did, in that repository, until a richer one replaces it", async (context) => {
  const { at, script, launch } = await home(context);
  const [first, second] = ['first', 'second'].map((name) => dirname(script(`${name}/bin/tool`, `echo ${name}`)));
  const request = { repositoryRoot: at('app') };
  const tool = (host, more) => launch('tool', { agent: { program: 'tool' }, request: { ...request, ...more }, host });
  const cron = { env: { PATH: '/usr/bin:/bin' } };

  await tool(withPath(first));
  expect((await tool(cron)).stdout).toBe('first\n');
  expect((await tool(cron, { repositoryRoot: at('other') })).error.message).toContain(
    '"tool" of agent mine was not found',
  );
  await tool(withPath(second), { dryRun: true });
  expect((await tool(cron)).stdout).toBe('first\n');
  await tool(withPath(second));
  expect((await tool(cron)).stdout).toBe('second\n');
});

test("a run started by root cannot read root's files in /etc, nor change its mounts or the kernel's settings", async (context) => {
  need(context, !IS_ROOT && 'needs root');
  const machine = await owning(context, 'bubblewrap');
  // A private /etc, so that the test brings its own secrets.
  const upper = dirname(dirname(machine.write('etc/ssh/ssh_host_test_key', 'secret', 0o600)));
  machine.write('etc/shadow', 'secret', 0o640);
  machine.write('etc/cron.d/vp', 'VP_BOARD_TOKEN=secret');
  machine.write('etc/cron.daily/vp', 'VP_BOARD_TOKEN=secret vp board work');
  machine.write('etc/open', 'open');
  execFileSync('mkdir', [`${upper}-work`]);
  const overlay = `mount -t overlay etc -o lowerdir=/etc,upperdir=${upper},workdir=${upper}-work /etc && exec "$@"`;
  const files = ['/etc/ssh/ssh_host_test_key', '/etc/shadow', '/etc/cron.d/vp', '/etc/cron.daily/vp', '/etc/open'];
  const script = `mount -o remount,rw,bind /etc 2>/dev/null && echo remounted
    for file in /proc/sys/kernel/core_pattern /proc/sysrq-trigger; do [ -w $file ] && echo writable; done
    ${readable(files)}`;
  const result = await machine.launch(script, { host: { through: ['unshare', '--mount', 'sh', '-c', overlay, 'sh'] } });
  expect(result.stdout).toBe('/etc/open\n');
});
