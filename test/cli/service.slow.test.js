import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { needPrograms } from '../support/sandboxes.js';
import { SYSTEM_PATH, scratch, VP } from '../support/scratch.js';
import { workshop } from '../support/workshop.js';

const ODD = `50% of $HOME's "é" <&> \\%h\\\\`;
const VERIFY = `test "$(printf %s '\${x}%n\\\\')" = '\${x}%n\\\\'`;
const WORKER = ['worker', '--agent', 'mine', '--verify', VERIFY];

/** A workshop whose repository, config and state all have hard names, and which has one planned card. */
async function oddShop(options) {
  const shop = await workshop(options);
  const [repo, config, state] = ['app', 'config', 'state'].map((name) => join(shop.home, `${name} ${ODD}`));
  renameSync(shop.repo, repo);
  renameSync(shop.configDir, config);
  Object.assign(shop.env, { VP_CONFIG_DIR: config, VP_STATE_DIR: state });
  const vp = (args, env) => shop.vp(args, { cwd: repo, env });
  const ok = (args, env) => shop.ok(args, { cwd: repo, env });
  await ok(['config', 'allow-dir']);
  await ok(['board', 'add', 'A task', '--project', 'VP']);
  const column = async () => JSON.parse(await ok(['board', 'show', 'VP-1', '--json'])).card.column;
  const command = [
    process.execPath,
    `--env-file=${config}/service.env`,
    VP,
    'board',
    'work',
    '--poll=2m',
    ...WORKER.slice(1),
  ];
  return { ...shop, repo, config, state, vp, ok, column, command };
}

/** A stand-in for a manager's client that records its calls, since no manager runs here. */
function recording(machine, program, script = '') {
  const log = machine.write('calls', '');
  machine.write(`programs/${program}`, `#!/bin/sh\necho "$*" >> ${log}\n${script}\n`, 0o755);
  machine.env.PATH = `${join(machine.root, 'programs')}:${SYSTEM_PATH}`;
  return () => readFileSync(log, 'utf8').trim().split('\n');
}

test('systemd reads the unit without a complaint, and finds every path and argument as it was given', async (context) => {
  needPrograms(context, 'systemd-analyze');
  const shop = await oddShop();
  const unit = shop.write('check/vp.service', await shop.ok(['service', 'install', '--print', ...WORKER]));
  const verify = (env) =>
    spawnSync('systemd-analyze', ['--user', 'verify', unit], {
      env: { PATH: SYSTEM_PATH, HOME: shop.home, XDG_RUNTIME_DIR: shop.root, LANG: 'C.UTF-8', ...env },
      encoding: 'utf8',
    });

  expect(verify()).toMatchObject({ status: 0, stderr: '' });
  const dump = verify({ SYSTEMD_LOG_LEVEL: 'debug' }).stdout;
  expect(dump).toContain(`WorkingDirectory: ${shop.repo}\n`);
  expect(dump).toContain(`Environment: VP_STATE_DIR=${shop.state}\n`);
  // The dump quotes the words for a shell.
  const words = execFileSync('sh', ['-c', `printf '%s\\n' ${/Command Line: (.*)/.exec(dump)[1]}`], {
    encoding: 'utf8',
  });
  expect(words.trimEnd().split('\n')).toEqual(shop.command);
});

test("a launch agent parses as a property list, and is loaded and unloaded in the user's domain", async (context) => {
  needPrograms(context, 'python3');
  const shop = await oddShop();
  const calls = recording(shop, 'launchctl', '[ "$1" != print ] || grep -q ^bootstrap "$(dirname "$0")/../calls"');
  await shop.ok(['service', 'install', '--manager', 'launchd', ...WORKER]);
  const [{ name, file }] = await shop.json(['service', 'list']);
  const read = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';

  expect(JSON.parse(shop.run('python3', ['-c', read, file]))).toMatchObject({
    Label: name,
    ProgramArguments: shop.command,
    WorkingDirectory: shop.repo,
    EnvironmentVariables: { VP_STATE_DIR: shop.state },
    KeepAlive: { SuccessfulExit: false },
  });
  await shop.ok(['service', 'uninstall', 'worker']);
  expect(calls().filter((call) => !call.startsWith('print'))).toEqual([
    `bootstrap gui/${shop.uid} ${file}`,
    `bootout gui/${shop.uid}/${name}`,
  ]);
  expect(existsSync(file)).toBe(false);
});

test.for([
  ['Debian', /\\([%\\])/g],
  ['cronie', /\\(%)/g],
])("the cron line works a card in an empty environment, with %s's escapes", async ([, escapes]) => {
  const shop = await oddShop();
  const line = await shop.ok(['service', 'install', '--cron', ...WORKER]);
  const [, command] = /^\*\/10 \* \* \* \* (.*)\n$/.exec(line);
  expect(command).not.toMatch(/(?<!\\)%/);
  expect(await shop.column()).toBe('planned');

  const noBus = `DBUS_SYSTEM_BUS_ADDRESS=${shop.env.DBUS_SYSTEM_BUS_ADDRESS}`;
  const asCron = ['-i', `HOME=${shop.home}`, noBus, '/bin/sh', '-c', command.replace(escapes, '$1')];
  shop.run('env', asCron, '/');
  expect(await shop.column()).toBe('review');
  expect(shop.run('env', asCron, '/')).toBe('');
});

test("the daemon's cron line brings up the daemon of this state folder, in an empty environment", async () => {
  const shop = await oddShop();
  const command = (await shop.ok(['service', 'install', '--cron'])).replace('@reboot ', '').replace(/\\(%)/g, '$1');
  const cron = spawn('env', ['-i', `HOME=${shop.home}`, '/bin/sh', '-c', command], { detached: true });
  const closed = once(cron, 'close');
  onTestFinished(() => cron.exitCode === null && process.kill(-cron.pid, 'SIGKILL'));
  expect(String(await Promise.race([once(cron.stdout, 'data'), closed]))).toContain('The daemon is up');

  await shop.ok(['daemon', 'stop']);
  // A manager would restart it after any other code.
  expect(await closed).toEqual([0, null]);
});

test('secrets stay out of the unit, and the worker finds them in service.env', async () => {
  const shop = await workshop({ remote: true });
  const { url, token } = shop.board;
  shop.configure({ board: {} });
  const secrets = {
    VP_BOARD_TOKEN: token,
    GITHUB_TOKEN: 'ghp_very_secret',
    HTTPS_PROXY: 'http://me:hunter2@127.0.0.1:9',
  };
  const env = { ...secrets, VP_BOARD_URL: url, NO_PROXY: 'example.test', OTHER: 'unrelated' };
  const install = (...more) => shop.vp(['service', 'install', '--print', ...WORKER, ...more], { cwd: shop.repo, env });
  const file = join(shop.configDir, 'service.env');

  const lacking = await install();
  expect(lacking).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/needs a token.*VP_BOARD_TOKEN.*service\.env/s),
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);

  shop.write(file, `VP_BOARD_TOKEN=${token}\nAPI_KEY=only-in-the-file\n`);
  const made = await install('-e', 'API_KEY');
  expect(made).toMatchObject({ code: 0, stderr: expect.stringContaining('(GITHUB_TOKEN, HTTPS_PROXY)') });
  expect(made.stdout).toMatch(new RegExp(`VP_BOARD_URL=${url}.*NO_PROXY=example.test`, 's'));

  const refused = [await install('-e', 'API_KEY=ghp_very_secret'), await install('--setup', `login ${token}`)];
  expect(refused.map(({ code }) => code)).toEqual([2, 2]);
  expect([lacking, made, ...refused].map(({ output }) => output).join()).not.toMatch(
    new RegExp(`${token}|very_secret|hunter2|unrelated|only-in-the-file`),
  );
});

test('installing twice leaves one enabled unit, and uninstalling leaves nothing', async (context) => {
  needPrograms(context, 'systemctl');
  // Offline, the real systemctl makes and removes its links, and passes over what needs the manager.
  const machine = scratch({ env: { SYSTEMD_OFFLINE: '1' } });
  const calls = recording(machine, 'systemctl', `PATH=${SYSTEM_PATH} exec systemctl "$@"`);
  const files = () =>
    readdirSync(join(machine.home, '.config/systemd/user'), { recursive: true }).filter((file) =>
      file.endsWith('.service'),
    );

  expect(await machine.ok(['service', 'install'])).toMatch(/journalctl --user -u vp-daemon.*loginctl enable-linger/s);
  expect(calls()).toEqual(['--user daemon-reload', '--user enable vp-daemon', '--user restart vp-daemon']);
  await machine.ok(['service', 'install', 'daemon']);
  expect(files().sort()).toEqual(['default.target.wants/vp-daemon.service', 'vp-daemon.service']);
  expect((await machine.vp(['service', 'uninstall'], { env: { VP_STATE_DIR: '~/other' } })).code).toBe(1);

  expect(await machine.ok(['service', 'uninstall'])).toContain('Stopped vp-daemon');
  expect(files()).toEqual([]);
});

test('with no manager to be reached, nothing stays installed and cron is offered', async () => {
  const machine = scratch();
  recording(machine, 'systemctl', 'echo "Failed to connect to bus" >&2; exit 1');
  expect(await machine.vp(['service', 'install'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/connect to bus.*--cron/),
  });
  expect(await machine.json(['service', 'list'])).toEqual([]);
  expect(await machine.ok(['service', 'install', '--cron'])).toMatch(/^@reboot cd .* daemon # vp-daemon\n$/);
});

test.for([
  [['worker'], /required option.*--agent/],
  [['worker', '--agent', 'mine', '--pol', '2m'], /Did you mean --poll/],
  [['worker', '--agent', 'mine', '--once'], /--once has no use here/],
  [['--cron', 'worker', '--agent', 'mine', '--poll', '1m'], /--poll has no use here/],
  [['worker', '--agent', 'nobody'], /would not start: There is no agent "nobody"/],
  [['worker', '--agent', 'mine', '--verify', 'true\nExecStartPre=/bin/false'], /line break/],
  [['--cron', 'worker', '--agent', 'mine', '--verify', `true ${'x'.repeat(1000)}`], /cron takes 990/],
  [['daemon', '--agent', 'mine'], /vp service install worker/],
])('%j is refused before anything is installed', async ([args, message]) => {
  const shop = await workshop();
  await shop.plan();
  const { code, stdout, stderr } = await shop.vp(['service', 'install', ...args], { cwd: shop.repo });
  expect([code > 0, stdout, stderr]).toEqual([true, '', expect.stringMatching(message)]);
  expect(existsSync(join(shop.home, '.config/systemd'))).toBe(false);
});
