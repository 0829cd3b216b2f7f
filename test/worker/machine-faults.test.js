import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { nightShop } from '../support/night.js';
import { IS_ROOT, need } from '../support/sandboxes.js';
import { COMMIT } from '../support/workshop.js';

const UNCOUNTED = { column: 'planned', attempts: 0, history: ['claimed', 'released'], reports: ['failed'] };
const EXPIRED = 'Failed to authenticate. API Error: 401 OAuth token has expired.';

test.each([
  ['an expired login', EXPIRED, 'run: vp login mine'],
  ['no credit', 'Credit balance is too low', 'Add some to its account'],
  ['a provider that is down', 'Repeated 529 Overloaded errors', "the provider's status"],
])('%s costs twenty cards one start and no attempt, and cron hears of it once', async (_, error, advice) => {
  const shop = await nightShop({ remote: true, script: `echo "${error}"; exit 1` });
  shop.planMany(20);

  expect(await shop.work(['--quiet'])).toMatchObject({ code: 1, stdout: expect.stringContaining(advice) });
  expect(await shop.work(['--quiet', '--once'])).toMatchObject({ code: 1, output: '' });

  expect([await shop.story(), shop.starts()]).toEqual([UNCOUNTED, ['VP-1']]);
});

test('a polling worker shows its fault on the board, and probes at growing intervals until it is gone', async () => {
  const script = `[ $(wc -l < "$SHARED/starts") -gt 2 ] || { echo "${EXPIRED}"; exit 1; }; ${COMMIT}`;
  const shop = await nightShop({ remote: true, script });
  await shop.plan();

  const { stdout } = await shop.work(['--poll', '1s', '--max', '3', '--json']);

  const events = stdout.trim().split('\n').map(JSON.parse);
  const pauses = events.filter(({ type }) => type === 'paused').map(({ until }) => Date.parse(until));
  const [first, second, third] = shop.board.runs('VP-1').reverse();
  const waits = [first, second].map(({ finishedAt }, index) => pauses[index] - Date.parse(finishedAt));
  expect(waits.map((ms) => Math.floor(ms / 1000))).toEqual([1, 2]);
  expect([third.outcome, Date.parse(third.startedAt) >= pauses[1]]).toEqual(['done', true]);
  expect((await shop.board.waitFor(({ body }) => body?.status === 'paused')).body.statusReason).toContain('vp login');
});

test('vp login lifts the pause of its login, and wakes the worker', async () => {
  const shop = await nightShop({ remote: true });
  const claude = `case "$*" in *login*) touch "$SHARED/login"; exit ;; esac
    [ -e "$SHARED/login" ] || { echo "${EXPIRED}" >&2; exit 1; }
    touch work.txt; echo '{"type":"result","subtype":"success","is_error":false,"result":"Done"}'`;
  const settings = { env: { SHARED: shop.shared }, mounts: [`${shop.shared}:rw`] };
  shop.configure({ agents: { claude: { command: ['sh', '-c', claude, 'claude'], ...settings } } });
  // The same before and after, so that nothing but the command can lift the pause.
  shop.write(join(shop.configDir, 'agents/claude/.credentials.json'), '{"claudeAiOauth":{"accessToken":"dummy"}}');
  await shop.plan();
  const worker = shop.startWork(['--agent', 'claude', '--poll', '1h', '--max', '2']);
  await worker.until(/vp login claude.*No claims until/s);

  await shop.cli(['login', 'claude']);

  expect((await shop.work(['--agent', 'claude', '--name', 'cron'])).stdout).not.toContain('Paused');
  await expect.poll(() => shop.board.card('VP-1').column, { timeout: 10_000 }).toBe('review');
});

test('a verify program that the base lacks too pauses the worker, until the command is corrected', async () => {
  const shop = await nightShop({ remote: true });
  shop.planMany(2);

  const first = await shop.work(['--verify', 'no-such-tool']);
  expect(first).toMatchObject({ code: 1, stdout: expect.stringMatching(/on the base too.*no-such-tool/) });
  expect((await shop.work(['--verify', 'no-such-tool'])).code).toBe(1);
  expect([await shop.story(), shop.starts()]).toEqual([UNCOUNTED, ['VP-1']]);

  expect((await shop.work(['--verify', 'true'])).stdout).toContain('Handed over 2');
  expect(shop.starts()).toEqual(['VP-1', 'VP-2']);
});

test("a verify program that the agent removed is the card's failure", async () => {
  const shop = await nightShop({ remote: true, files: { 'check.sh': 'true\n' }, script: 'rm check.sh' });
  await shop.plan();

  expect((await shop.work(['--once', '--verify', 'test -e check.sh || no-such-tool'])).code).toBe(0);

  expect(await shop.story()).toMatchObject({ attempts: 1 });
});

test.for(['worktrees', 'worktrees and state'])(
  'when verify fills the disk of the %s, nothing is counted or claimed until there is room',
  async (what, context) => {
    need(context, !IS_ROOT && 'needs root, to mount a small disk');
    const shop = await nightShop({ remote: true });
    const disk = join(shop.root, 'disk');
    shop.configure({
      agents: { mine: { mounts: [`${shop.root}/agent:ro`, `${shop.shared}:rw`, `${disk}/cache:rw`] } },
    });
    shop.planMany(2);
    const inside = await smallDisk(disk);
    const on = { through: inside, env: what.includes('state') ? { VP_STATE_DIR: join(disk, 'state') } : {} };
    const verify = `if mkdir "$SHARED/filled"; then cat /dev/zero > ${disk}/cache/junk; fi`;
    const work = () => shop.work(['--quiet', '--worktree-dir', join(disk, 'worktrees'), '--verify', verify], on);
    const full = { code: 1, output: expect.stringMatching(/disk.* is full.*Free some space/) };

    expect(await work()).toMatchObject(full);
    await shop.cli(['board', 'resume'], on);
    expect(await work()).toMatchObject(full);
    expect([await shop.story(), (await shop.story('VP-2')).history]).toEqual([UNCOUNTED, []]);

    shop.run(inside[0], [inside[1], 'rm', `${disk}/cache/junk`]);
    expect((await work()).output).toContain('Handed over 2');
    expect(shop.starts()).toEqual(['VP-1', 'VP-2']);
  },
);

/** Mounts 64 MB in a mount namespace of its own, and returns the command that enters it. */
async function smallDisk(path) {
  const script = 'mkdir "$0" && mount -t tmpfs -o size=64m disk "$0" && mkdir "$0/cache" && echo && read _';
  const holder = spawn('unshare', ['--mount', 'sh', '-c', script, path]);
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, 'data');
  return ['nsenter', `--mount=/proc/${holder.pid}/ns/mnt`];
}
