import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IS_ROOT, KINDS, need } from '../support/sandboxes.js';
import { outerNetwork } from '../support/sandboxes-network.js';
import { SYSTEM_PATH } from '../support/scratch.js';
import { workshop } from '../support/workshop.js';

/** Each check as `status: message`. */
async function examine(shop, args = [], options = {}) {
  const agent = args.includes('--agent') ? [] : ['--agent', 'mine'];
  const { code, stdout } = await shop.vp(['doctor', '--json', ...agent, ...args], { cwd: shop.repo, ...options });
  const { ok, checks } = JSON.parse(stdout);
  expect([ok, code]).toEqual(checks.some(({ status }) => status === 'failed') ? [false, 1] : [true, 0]);
  return Object.fromEntries(checks.map(({ check, status, message }) => [check, `${status}: ${message}`]));
}

const matching = (patterns) =>
  Object.fromEntries(Object.entries(patterns).map(([check, pattern]) => [check, expect.stringMatching(pattern)]));

/** Puts a script first on the PATH. */
function program(shop, name, script) {
  shop.write(`programs/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  shop.env.PATH = `${join(shop.root, 'programs')}:${SYSTEM_PATH}`;
}

/** Runs the command with a mount table of its own, after this script. */
const afterMounting = (script) => ['unshare', '--mount', 'sh', '-ec', `${script}; exec "$@"`, 'sh'];

test.for(KINDS)('a sound machine with %s passes, and its repository is left as it was', async (kind) => {
  const config = { setup: 'mkdir deps', verify: 'test -d deps' };
  const shop = await workshop({ kind, remote: true, config, files: { '.gitignore': 'deps\n' } });
  const refs = shop.g('for-each-ref');

  expect(await examine(shop)).toEqual(
    matching({
      ...{ git: /^ok: 2\./, config: /^ok/, disk: /^ok/, sandbox: `^ok: ${kind}`, agent: /^ok: mine/ },
      ...{ image: kind === 'bubblewrap' ? /^skipped/ : /^ok/, login: /^skipped/, dns: /^skipped/ },
      ...{ board: `^ok: ${shop.board.url}`, token: /^ok: It covers VP/, directory: /^ok/ },
      ...{ setup: /^ok: `mkdir deps` passes on main/, verify: /^ok/ },
    }),
  );
  expect([shop.g('for-each-ref'), shop.g('status', '--porcelain'), shop.starts()]).toEqual([refs, '', []]);
  expect(existsSync(shop.worktrees) ? readdirSync(shop.worktrees) : []).toEqual([]);
  expect(shop.board.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
});

test('several faults are all reported at once, each with its fix', async () => {
  const shop = await workshop({ remote: true, config: { agents: { claude: { command: ['no-such-claude'] } } } });
  await shop.cli(['config', 'remove-dir']);
  program(shop, 'git', `[ "$1" = version ] && echo git version 2.9.5 || PATH=${SYSTEM_PATH} exec git "$@"`);
  const env = { VP_BOARD_TOKEN: 'vbp_wrong_secret' };

  expect(await examine(shop, ['--agent', 'claude'], { env })).toMatchObject(
    matching({
      git: /^failed: This is git 2.9.5. Install 2.39/,
      sandbox: /^ok: bubblewrap/,
      agent: /^failed: .*no-such-claude.*Install it/,
      login: /^failed: .*vp login claude/,
      board: /^ok/,
      token: /^failed: .*does not accept the token.*VP_BOARD_TOKEN/,
      directory: /^failed: .*vp config allow-dir/,
      verify: /^skipped/,
    }),
  );
  const { stdout } = await shop.vp(['doctor', '--agent', 'claude'], { cwd: shop.repo, env });
  expect(stdout).toMatch(/^failed +login .*5 checks failed/ms);
  expect(stdout).not.toContain('vbp_wrong_secret');
});

test.for([
  [{ setup: 'exit 7', verify: 'true' }, [], { setup: /^failed: .*code 7.*vp init --setup/s, verify: /^skipped/ }],
  [{ setup: 'true', verify: 'no-such-tool' }, [], { setup: /^ok/, verify: /^failed: .*A program is missing/s }],
  [{ verify: 'false' }, ['--quick'], { verify: /^skipped: .*--quick/ }],
  [{ verify: 'true' }, ['--setup', 'touch a', '--verify', 'false'], { setup: /^ok: `touch a`/, verify: /^failed/ }],
  [{}, [], { verify: /^warning: .*unverified.*vp init/ }],
  [{}, ['--base', 'nowhere'], { setup: /^failed: .*nowhere/ }],
  [{}, ['--repo', '/'], { directory: /^failed: .*not in a git repository/ }],
  [{}, ['--agent', 'nobody'], { agent: /^failed: There is no agent/, board: /^ok/ }],
  [{ sandbx: 'none' }, [], { config: /^failed: .*line \d+.*Did you mean "sandbox"/ }],
  [{ sandbox: 'none' }, [], { sandbox: /^warning/ }],
  [{ board: { url: 'http://127.0.0.1:9' } }, [], { token: /^failed: .*needs a token/ }],
])('%j with %j is diagnosed', async ([config, args, expected]) => {
  expect(await examine(await workshop({ config }), args)).toMatchObject(matching(expected));
});

test('a pause and a missing daemon explain why nothing happens', async () => {
  const shop = await workshop();
  await shop.plan('At the limit', '--details', 'stub: usage-limit');
  await shop.work(['--agent', 'stub']);
  await shop.cli(['board', 'pause', '--reason', 'A release']);
  await shop.cli(['schedule', 'add', '--cron', '@yearly', '--card', 'Later']);
  await shop.cli(['daemon', 'stop']);

  expect((await examine(shop, ['--quick'])).status.split('\n')).toEqual([
    expect.stringMatching(/^warning: Paused: VP \(A release\).*vp board resume VP$/),
    expect.stringMatching(/^Paused: stub in profile default .*usage limit.*vp board resume$/),
    expect.stringMatching(/^No daemon is running.*vp daemon start$/),
  ]);
});

test('a board that is down is not blamed on the token', async () => {
  const shop = await workshop({ remote: true });
  await shop.board.close();
  expect(await examine(shop)).toMatchObject(matching({ board: /^failed: Cannot reach/, token: /^skipped/ }));
});

test('a missing image is named, and not pulled', async () => {
  const shop = await workshop({ kind: 'podman' });
  shop.configure({ agents: { mine: { image: 'localhost/absent' } } });
  expect((await examine(shop)).image).toMatch(/^failed: .*localhost\/absent. Build it/);
  shop.configure({ agents: { mine: { image: '127.0.0.1:9/absent' } } });
  expect((await examine(shop)).image).toMatch(/^warning: The first run will pull 127.0.0.1:9\/absent.*vp init/);
});

test('a full disk is found', async (context) => {
  need(context, !IS_ROOT && 'needs root, to mount a small disk');
  const shop = await workshop();
  const through = afterMounting(`mkdir ${shop.worktrees}; mount -t tmpfs -o size=1m small ${shop.worktrees}`);
  expect((await examine(shop, ['--quick'], { through })).disk).toMatch(/^failed: .*is full.*vp clean/);
});

test("Ubuntu's restriction on user namespaces is named with its profile, but only if bubblewrap fails", async (context) => {
  need(context, !IS_ROOT && "needs root, to cover the kernel's settings in a mount table of its own");
  const shop = await workshop();
  const through = afterMounting(
    'mount -t tmpfs settings /proc/sys/kernel; cd /proc/sys/kernel; echo 65534 | tee overflowuid > overflowgid; echo 1 > apparmor_restrict_unprivileged_userns; cd "$OLDPWD"',
  );
  expect((await examine(shop, ['--quick'], { through })).sandbox).toBe('ok: bubblewrap');

  program(shop, 'bwrap', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
  expect((await examine(shop, [], { through })).sandbox).toMatch(
    /^failed: AppArmor.*Ubuntu.*userns,.*apparmor_parser -r/s,
  );
  expect((await examine(shop)).sandbox).toMatch(/^failed: .*setting up uid map/);
});

test('a name is looked up from inside the sandbox, and a failure is placed inside or outside it', async (context) => {
  const outer = await outerNetwork(context, 'bubblewrap');
  const provider = (host) => ({ baseUrl: `https://${host}` });
  const shop = await workshop({ config: { network: undefined, providers: { far: provider('model.test') } } });
  const dns = async (script = 'true') => {
    const through = [...outer.through, ...afterMounting(script)];
    return (await examine(shop, ['--quick', '--agent', 'claude', '--provider', 'far'], { through })).dns;
  };
  function asking(...servers) {
    const lines = servers.map((server) => `nameserver ${server}\n`).join('');
    return `mount --bind ${shop.write('resolv.conf', `${lines}options timeout:1 attempts:1\n`)} /etc/resolv.conf`;
  }

  expect(await dns()).toBe('ok: model.test resolves in the sandbox');
  expect(await dns(asking('127.0.0.9'))).toMatch(/^failed: model.test does not resolve on this machine/);
  expect(await dns(asking('127.0.0.9', '127.0.0.53'))).toMatch(
    /^failed: model.test resolves on this machine, but not in the sandbox/,
  );
});
