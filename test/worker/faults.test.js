// VP_FAULTS=long runs the long form, VP_TEST_SEED chooses the faults, and VP_FAULTS_SANDBOX the sandbox.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nightShop } from '../support/night.js';
import { weatherStorm } from '../support/storm.js';

const LONG = process.env.VP_FAULTS === 'long';
const [CARDS, LEAST_FAULTS] = LONG ? [200, 500] : [16, 30];
const SEED = Number(process.env.VP_TEST_SEED ?? 1);
const NAMES = ['ash', 'birch', 'cedar', 'dogwood'];

// Each card fails in words of its own, or the failures would be taken for the machine's.
const failAtFirst = (lastDigits) => `case $VP_TASK_KEY in *${lastDigits}) [ $(wc -l < $VP_TASK_KEY.txt) -gt 1 ] ||
{ echo "Wrong: $(echo $VP_TASK_KEY | tr 0-9 q-z)"; exit 1; } ;; esac`;

// Each start leaves a mark in the worktree, and then in the shared log. A second agent would find the card locked.
const AGENT = `exec 9> "$SHARED/$VP_TASK_KEY.lock"; flock -n 9 || echo "$VP_TASK_KEY" >> "$SHARED/doubles"
echo "$VP_RUN_ID" >> "$VP_TASK_KEY.txt"; echo "$VP_TASK_KEY $VP_RUN_ID" >> "$SHARED/marks"
sleep 0.1; git add -A; git commit -qm Work; sleep 0.1; touch left-over.txt; ${failAtFirst('[27]')}`;
const VERIFY = `sleep 0.1; ${failAtFirst('[05]')}; git rev-parse HEAD >> "$SHARED/verified"`;

test(`four workers bring ${CARDS} cards through kills and a faulty board`, { timeout: CARDS * 10_000 }, async () => {
  const remote = { revision: SEED % 2 ? 'newer' : 'core', heartbeatSeconds: 1, maxAttempts: 100 };
  const shop = await nightShop({ remote, script: AGENT, kind: process.env.VP_FAULTS_SANDBOX });
  const { board } = shop;
  shop.write('shared/doubles', '');
  const keys = shop.planMany(CARDS);
  const flags = (name) => ['--name', name, '--parallel', '--repo', shop.repo, '--verify', VERIFY];

  const { faults, exits } = await weatherStorm(shop, { seed: SEED, names: NAMES, flags });
  for (const name of NAMES) expect(await shop.work(flags(name))).toMatchObject({ code: 0, stderr: '' });

  const lines = (name) => shop.read(name).split('\n').filter(Boolean);
  const reports = keys.flatMap(board.runs);
  if (LONG) console.log({ SEED, faults, exits, agentStarts: shop.starts().length, reports: reports.length });
  expect(Object.values(faults).reduce((sum, count) => sum + count)).toBeGreaterThanOrEqual(LEAST_FAULTS);
  expect(faults.kill).toBeGreaterThan(0);
  // A dead worker's registration that arrives late displaces its successor's.
  expect(exits.filter((error) => !error.includes('no longer accepts this worker'))).toEqual([]);
  expect(lines('doubles')).toEqual([]);

  const handOvers = board.requests.filter(({ line, status }) => /handover/.test(line) && status);
  expect(lines('verified')).toEqual(expect.arrayContaining(handOvers.map(({ body }) => body.headSha)));
  for (const key of keys) {
    const { column, history, reports: outcomes } = await shop.story(key);
    const branch = board.card(key).branchName;
    const events = (kind) => history.filter((other) => other === kind).length;
    const reported = (outcome) => outcomes.filter((other) => other === outcome).length;
    const marks = lines('marks').flatMap((line) => (line.startsWith(`${key} `) ? line.split(' ')[1] : []));
    const about = `${key}: ${JSON.stringify([board.history(key), board.runs(key)], null, 1)}`;

    expect([column, events('handed_over'), reported('done')], about).toEqual(['review', 1, 1]);
    expect(lines('verified'), about).toContain(shop.g('rev-parse', branch));
    expect(shop.g('show', `${branch}:${key}.txt`).split('\n'), about).toEqual(expect.arrayContaining(marks));
    // Only a claim that expired may lack a report: nobody had heard of it, or a second claim delivered its result.
    const attempts = board.runs(key).filter(({ failureReason }) => !failureReason?.includes('no longer accepts'));
    expect(attempts.length, about).toBeLessThanOrEqual(events('claimed'));
    expect(attempts.length, about).toBeGreaterThanOrEqual(events('claimed') - events('expired'));
    expect(reported('failed'), about).toBeGreaterThanOrEqual(events('failed'));
  }
  expect(new Set(reports.map(({ workerName, startedAt }) => workerName + startedAt)).size).toBe(reports.length);

  await expect.poll(shop.processes, { timeout: 20_000 }).toEqual([]);
  if (shop.image) expect(shop.client('ps', '--all', '--quiet', '--filter', `volume=${shop.shared}`)).toBe('');
  const within = (folder) => (existsSync(folder) ? readdirSync(folder, { recursive: true }) : []);
  expect({
    locks: within(join(shop.stateDir, 'locks')),
    gitLocks: within(join(shop.repo, '.git')).filter((name) => /\.lock$|locked$/.test(name)),
    fences: within(join(shop.stateDir, 'fences')),
    worktrees: [...within(shop.worktrees), ...shop.g('worktree', 'list').split('\n').slice(1)],
  }).toEqual({ locks: [], gitLocks: [], fences: [], worktrees: [] });
});
