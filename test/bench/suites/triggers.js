import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { copyTrigger } from '../../triggers/copy-trigger.js';
import { withMachine } from '../machine.js';
import { median, megabytes, ms, ROUNDS, timed } from '../measure.js';

const SCHEDULES = Number(process.env.VP_BENCH_SCHEDULES ?? 1000);
const WATCHES = Math.ceil(SCHEDULES / 10);
const MINUTES = Math.min(ROUNDS, 3);
// A thousand are then spread over a minute.
const APART_MS = 60;
const ARMED = "SELECT COUNT(*) FROM runs WHERE kind = 'waiter' AND status = 'running'";
const ENDED = "SELECT COUNT(*) FROM firings WHERE cause = 'tick' AND status != 'started'";

/**
 * Every schedule is due in the same second, each minute, and every watch sees an event in the last such second. Then
 * the schedules come due one after another.
 */
export default () =>
  withMachine({}, async (machine) => {
    machine.agent('cat > /dev/null', { default_agent: 'bench' });
    const vp = (...args) =>
      machine.run(process.execPath, [join(import.meta.dirname, '../../../bin/vp'), ...args], { stdio: 'pipe' });
    try {
      return await measure(machine, vp);
    } finally {
      vp('daemon', 'stop');
    }
  });

async function measure({ home, store }, vp) {
  const value = (sql, ...values) => Object.values(store.get(sql, ...values))[0];
  const until = async (sql, wanted) => {
    while (value(sql) < wanted) await sleep(100);
  };
  const signal = join(home, 'signal');
  execFileSync('mkfifo', [signal]);
  const pipe = openSync(signal, constants.O_RDWR);
  vp('schedule', 'add', '--name', 'tick', '--cron', '@yearly', '--', 'true');
  vp('watch', 'add', '--name', 'event', '--shell', `read _ < ${signal}`);
  copyTrigger(store, 'tick', SCHEDULES - 1);
  copyTrigger(store, 'event', WATCHES - 1);
  vp('daemon', 'start');
  await until(ARMED, WATCHES);
  const commands = await timeCommands(vp);

  const first = Math.ceil((Date.now() + 2000) / 60_000) * 60_000;
  const sql = `UPDATE triggers SET definition = json_set(definition, '$.timing.cron', '* * * * *'), nextAt = ?
    WHERE kind = 'schedule'`;
  store.run(sql, new Date(first).toISOString());
  vp('daemon', 'start');
  const last = first + (MINUTES - 1) * 60_000;
  await sleep(last - Date.now());
  const signalled = Date.now();
  writeSync(pipe, '\n'.repeat(WATCHES));
  await until(ENDED, SCHEDULES * MINUTES);
  await until("SELECT COUNT(*) FROM firings WHERE cause = 'event'", WATCHES);
  const events = store.all("SELECT firedAt FROM firings WHERE cause = 'event'");
  const together = takeTicks(store);

  // Cron has no seconds, so the times are set in the store. The watches are armed anew.
  for (const { id } of store.all("SELECT id FROM triggers WHERE kind = 'watch'"))
    store.run("UPDATE triggers SET state = 'active', nextAt = ? WHERE id = ?", new Date().toISOString(), id);
  store.run("UPDATE triggers SET nextAt = '9000-01-01T00:00:00.000Z' WHERE kind = 'schedule'");
  vp('daemon', 'start');
  await until(ARMED, WATCHES);
  await until("SELECT NOT EXISTS (SELECT 1 FROM runs WHERE kind = 'agent' AND finishedAt ISNULL)", 1);
  const spreadOut = `UPDATE triggers SET definition = json_set(definition, '$.timing.cron', '@yearly'), nextAt = ?
    WHERE id = ?`;
  const from = Date.now() + 2000;
  store.transaction(() => {
    for (const [place, { id }] of store.all("SELECT id FROM triggers WHERE kind = 'schedule'").entries())
      store.run(spreadOut, new Date(from + place * APART_MS).toISOString(), id);
  });
  vp('daemon', 'start');
  await until(ENDED, SCHEDULES);
  const apart = takeTicks(store);
  closeSync(pipe);

  const row = (Measure, delays, Target) => ({
    Measure,
    Median: ms(median(delays)),
    Worst: ms(Math.max(...delays)),
    Target,
  });
  const pid = value(`SELECT value ->> 'pid' FROM memory WHERE key = '["daemon"]'`);
  return [
    row(`${SCHEDULES} schedules due ${APART_MS} ms apart: fired, with the run queued`, apart.fired, '1 s'),
    row('The same: its command started', apart.started, '1 s'),
    row(`${SCHEDULES} schedules due together: fired, with the run queued`, together.fired, '1 s'),
    row('The same: its command started, 32 at a time', together.started, '1 s'),
    row(
      `${WATCHES} watches signalled in that second: follow-up queued`,
      events.map(({ firedAt }) => Date.parse(firedAt) - signalled),
      '1 s',
    ),
    { Measure: "The daemon's peak memory", Worst: `${Math.round(megabytes(pid, 'VmHWM'))} MB` },
    ...Object.entries(commands).map(([name, times]) => row(`\`vp ${name}\`, beside those`, times)),
  ];
}

/** How late the ticks so far were. Their records go, so that the next case starts with none. */
function takeTicks(store) {
  const ticks = store.all(
    "SELECT dueAt, firedAt, startedAt, firings.status FROM firings LEFT JOIN runs ON runs.id = runId WHERE cause = 'tick'",
  );
  if (ticks.some(({ status }) => status !== 'completed')) throw new Error('A tick was skipped, missed or failed.');
  store.run("DELETE FROM firings WHERE cause = 'tick'");
  const after = (field) => ticks.map((tick) => Date.parse(tick[field]) - Date.parse(tick.dueAt));
  return { fired: after('firedAt'), started: after('startedAt') };
}

async function timeCommands(vp) {
  const times = {};
  const kinds = { schedule: ['--cron', '@yearly', '--', 'true'], watch: ['--', 'sleep', '600'] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [kind, flags] of Object.entries(kinds)) {
      const steps = [
        ['add', '--name', 'timed', ...flags],
        ['list'],
        ['update', 'timed', '--timeout', '1h'],
        ...['show', 'pause', 'resume', ...(kind === 'schedule' ? ['run'] : []), 'remove'].map((verb) => [
          verb,
          'timed',
        ]),
      ];
      for (const step of steps) {
        times[`${kind} ${step[0]}`] ??= [];
        times[`${kind} ${step[0]}`].push(await timed(() => vp(kind, ...step)));
      }
    }
  }
  return times;
}
