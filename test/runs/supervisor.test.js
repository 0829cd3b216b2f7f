import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KINDS } from '../support/sandboxes.js';
import { COMMIT, workshop } from '../support/workshop.js';

const RESULT = `echo '{"type":"result","subtype":"success","is_error":false,"result":"Done."}'`;

/** A workshop whose `claude` is this script, so that it has a final event. */
async function speaking(script, config) {
  const shop = await workshop();
  const file = shop.write('agent/claude.sh', script);
  const env = { ANTHROPIC_API_KEY: 'dummy', SHARED: shop.shared };
  shop.configure({
    ...config,
    agents: { claude: { command: ['sh', file], mounts: [`${file}:ro`, shop.shared], env } },
  });
  await shop.plan();
  return shop;
}

test('after its turn an agent has its stdin closed, then gets SIGTERM, then SIGKILL, and its work counts', async () => {
  const stubborn = `trap 'echo term >> "$SHARED/steps"' TERM; ${COMMIT}; ${RESULT}
    cat > /dev/null; echo eof >> "$SHARED/steps"; while :; do sleep 600 & wait; done`;
  const shop = await speaking(stubborn, { sessionExitSeconds: 1.5 });

  await shop.work(['--agent', 'claude', '--verify', 'true']);

  expect(shop.read('steps')).toBe('eof\nterm\n');
  expect((await shop.show()).reports).toMatchObject([{ outcome: 'done', summary: 'Done.' }]);
  expect((await shop.json(['task', 'list', '--agent', 'claude']))[0]).toMatchObject({
    status: 'completed',
    exitCode: 137,
  });
});

test('a cancel signals at once, without the wait that follows a turn', async () => {
  const shop = await workshop({ config: { sessionExitSeconds: 3600 } });
  const gate = shop.gate();
  shop.setScript(`trap 'echo term > "$SHARED/steps"; exit 0' TERM; ${COMMIT}; ${gate.wait} & wait`);
  await shop.plan();
  const worker = shop.startWork(['--lease', '3h']);
  await gate.reached();

  await shop.cli(['board', 'cancel', 'VP-1']);
  await worker.done;

  expect([shop.read('steps'), (await shop.show()).card.column]).toEqual(['term\n', 'planned']);
});

test('an agent that leaves in the middle of its turn has failed, even with exit code 0', async () => {
  const shop = await speaking(COMMIT);

  await shop.work(['--agent', 'claude', '--once']);

  expect((await shop.show()).reports[0].failureReason).toContain('left before its turn had ended');
});

test.for([...KINDS, 'none'])(
  'in %s, servers that the agent and verify leave holding stdout die with them',
  async (kind) => {
    const shop = await workshop({ kind });
    const [agent, verify] = [shop.lifeline('agent'), shop.lifeline('verify')];
    const server = `${kind === 'none' ? '' : 'setsid'} nohup sleep 600 &`;
    shop.setScript(`${agent.hold}; ${server} ${COMMIT}`);
    await shop.plan();

    await shop.work(['--verify', `${verify.hold}; ${server} true`]);

    await Promise.all([agent.dead, verify.dead]);
    expect((await shop.show()).card.column).toBe('review');
    if (shop.image) expect(shop.client('ps', '-aq', '--filter', `volume=${shop.shared}`)).toBe('');
  },
);

test.for(['time-out', 'cancel', 'SIGTERM', 'SIGHUP'])("verify's server dies when the run ends by %s", async (way) => {
  const shop = await workshop();
  const [gate, line] = [shop.gate(), shop.lifeline()];
  await shop.plan();
  const limit = way === 'time-out' ? ['--timeout', '4s'] : [];
  const worker = shop.startWork(['--once', ...limit, '--verify', `${line.hold}; setsid sleep 600 & ${gate.wait}`]);
  await gate.reached();

  if (way === 'cancel') await shop.cli(['board', 'cancel', 'VP-1']);
  else if (way !== 'time-out') worker.child.kill(way);

  await Promise.all([line.dead, worker.done]);
  expect(await shop.show()).toMatchObject({
    card: { column: 'planned' },
    reports: [{ outcome: way === 'time-out' ? 'timed_out' : 'cancelled' }],
  });
});

test('a secret passed with --env, which the agent prints, is in no argument list, transcript or report', async () => {
  const secret = 'hunter2-"quoted"-0123456789';
  const shop = await workshop();
  const gate = shop.gate();
  const print = String.raw`echo "is $DEPLOY"; printf 'hunter2-\033[1m%s\n' "${'$'}{DEPLOY#*-}" >&2`;
  shop.setScript(`${print}; echo x > x; git add x; git commit -qm "Use $DEPLOY"; ${gate.wait}`);
  await shop.plan();
  const worker = shop.startWork(['-e', 'DEPLOY', '--json', '--once', '--repair', '0', '--verify', `${print}; false`], {
    env: { DEPLOY: secret },
  });
  await gate.reached();

  const commandLine = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  expect(
    readdirSync('/proc').filter(
      (pid) => commandLine(pid).includes('0123456789') && commandLine(pid).includes('quoted'),
    ),
  ).toEqual([]);
  gate.open();

  const { output } = await worker.done;
  const shown = JSON.stringify(await shop.show());
  expect(shown).toContain('is [redacted]');
  expect(output + shown).not.toContain('0123456789');
  expect(() =>
    shop.run('grep', ['-rF', '0123456789', join(shop.stateDir, 'logs'), join(shop.stateDir, 'vp.db')]),
  ).toThrow();
});

test('silence adds one note and kills nothing', async () => {
  const shop = await workshop({ config: { idleSeconds: 0.2 } });
  const gate = shop.gate();
  shop.setScript(`${gate.wait}; echo awake; ${COMMIT}`);
  await shop.plan();
  const worker = shop.startWork();

  await worker.until(/VP-1: no output for/);
  // Long enough for a second note, were there to be one.
  await shop.cli(['board', 'list']);
  await shop.cli(['board', 'list']);
  gate.open();
  await worker.done;

  expect(await shop.cli(['task', 'logs', 'VP-1'])).toMatch(/^\[No output for [^\n]*\]\nawake\n/);
  expect((await shop.show()).card.column).toBe('review');
});

test('--idle-timeout ends a silent run, and keeps its work', async () => {
  const shop = await workshop({ script: 'echo draft > draft; sleep 600' });
  await shop.plan();

  await shop.work(['--once', '--idle-timeout', '2s']);

  expect((await shop.show()).reports).toMatchObject([
    { outcome: 'timed_out', failureReason: expect.stringContaining('printed nothing') },
  ]);
  expect(shop.g('show', 'vp-1:draft')).toBe('draft');
});

test('a flood of output keeps its head and tail, in the transcript and in the report', async () => {
  const flood = `echo first; head -c 9000000 /dev/zero | tr '\\0' x; echo; yes 'é line' | head -n 400000; echo last`;
  const shop = await workshop({ script: `${flood}; ${COMMIT}`, config: { logs: { runMegabytes: 1 } } });
  await shop.plan();

  await shop.work(['--verify', flood]);

  const log = await shop.cli(['task', 'logs', 'VP-1']);
  expect(Buffer.byteLength(log)).toBeLessThan(2 ** 20 + 200);
  expect(log).toMatch(
    /^first\nx+ \[\d+ more bytes of this line were cut\]\n[^[]*\[… the middle[^\n]*\]\n[^\ufffd]*\nlast\n\[Run completed\]\n$/,
  );
  const [{ verifyOutput }] = (await shop.show()).reports;
  expect(verifyOutput).toMatch(/^first\nx+\n\[… \d+ characters omitted …\]\n[^…]*\nlast\n$/);
});

test('old transcripts expire once all of them together are too large', async () => {
  const shop = await workshop({ script: `yes | head -c 400000; ${COMMIT}`, config: { logs: { totalMegabytes: 1 } } });
  for (const _ of [1, 2, 3, 4]) await shop.plan();

  await shop.work();

  expect((await shop.json(['task', 'list'])).map(({ taskKey }) => taskKey)).toEqual(['VP-4', 'VP-3']);
  expect(readdirSync(join(shop.stateDir, 'logs'))).toHaveLength(2);
});

test('transcripts expire by age', async () => {
  const shop = await workshop();
  await shop.plan();
  await shop.work();
  await shop.plan();

  const clock = shop.write('later.cjs', 'const { now } = Date; Date.now = () => now() + 31 * 86_400_000;');
  expect(await shop.cli(['clean'])).toBe('Nothing to remove.\n');
  expect(await shop.cli(['clean'], { env: { NODE_OPTIONS: `--require ${clock}` } })).toBe(
    'Removed 1 expired transcript\n',
  );
  expect(await shop.json(['task', 'list'])).toEqual([]);
});
