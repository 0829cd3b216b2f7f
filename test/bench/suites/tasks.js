import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { withMachine } from '../machine.js';
import { median, ms, ROUNDS, timed } from '../measure.js';

const SMALL = 10;
const LARGE = Number(process.env.VP_BENCH_RUNS ?? 100_000);
const RUNS_IN_A_SESSION = 5;

/** The commands of background runs, on a small store and on one with 100,000 runs in 20,000 sessions. */
export default async function tasks() {
  const [small, large] = [await measure(SMALL), await measure(LARGE)];
  return Object.keys(small).map((name) => ({ Measure: name, Small: ms(small[name]), Large: ms(large[name]) }));
}

function measure(runs) {
  return withMachine({}, async (machine) => {
    const fifo = join(machine.home, 'signs');
    machine.run('mkfifo', [fifo]);
    const signs = new Socket({ fd: openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
    const agent = `grep -q QUICK && exit; trap 'echo > ${fifo}; exit' TERM; echo > ${fifo}; sleep 600 & wait`;
    machine.agent(agent, { mounts: [fifo] });
    furnish(machine, runs);
    const times = {};
    try {
      for (let round = 0; round < ROUNDS; round++) await timeAll(machine, signs, times, round);
    } finally {
      machine.vp('daemon', 'stop');
      signs.destroy();
    }
    return Object.fromEntries(Object.entries(times).map(([name, figures]) => [name, median(figures)]));
  });
}

async function timeAll(machine, signs, times, round) {
  const note = (name, figure) => {
    times[name] = [...(times[name] ?? []), figure];
  };
  const newest = () => machine.store.get('SELECT id, sessionId FROM runs ORDER BY rowid DESC LIMIT 1');
  async function vp(args) {
    const { child, done } = machine.start(args, { stdio: ['ignore', 'pipe', 'ignore'] });
    child.stdout.removeAllListeners('data').resume();
    if ((await done)[0] !== 0) throw new Error(`vp ${args.join(' ')} failed.`);
  }
  const time = async (name, args = name.split(' ')) => note(`\`vp ${name}\``, await timed(() => vp(args)));
  /** The clock starts before the command is launched, and stops when the agent itself says so. */
  async function untilSign(name, args) {
    let command;
    const figure = await timed(() => {
      command = vp(args);
      return Promise.race([once(signs, 'data'), command.then(() => new Promise(() => {}))]);
    });
    note(name, figure);
    await command;
  }

  await untilSign('`vp task create` to agent started, no daemon yet', ['task', 'create', 'bench', 'Wait']);
  await untilSign('`vp task cancel` to agent signalled', ['task', 'cancel', newest().id]);
  await vp(['daemon', 'stop']);
  await time('daemon start');
  await time('task create --sync', ['task', 'create', 'bench', 'QUICK', '--sync']);
  await untilSign('`vp task create` to agent started, daemon running', ['task', 'create', 'bench', 'Wait']);
  const { id, sessionId } = newest();
  await time('task create --queue', ['task', 'create', '--session-id', sessionId, '--queue', 'QUICK']);
  const queued = newest().id;
  await time('task list');
  await time('task list --status queued');
  await time('task list --status failed');
  await time('task list --session-id', ['task', 'list', '--session-id', sessionId]);
  await time('task list --search', ['task', 'list', '--search', 'nowhere']);
  await time('task status', ['task', 'status', id]);
  await time('task logs', ['task', 'logs', id]);
  await time('session list');
  await time('session show', ['session', 'show', sessionId]);
  await time('session update', ['session', 'update', sessionId, '--title', `Round ${round}`]);
  await time('session queue list', ['session', 'queue', 'list', sessionId]);
  await time('session send-now', ['session', 'send-now', sessionId]);
  await time('session queue remove', ['session', 'queue', 'remove', sessionId, queued]);
  await time('daemon status');
  await Promise.all([once(signs, 'data'), time('task cancel', ['task', 'cancel', id])]);
  await time('daemon stop');
}

function furnish({ store, repo }, runs) {
  const now = new Date().toISOString();
  const idOf = (n) => n.toString(16).padStart(12, '0');
  const session = `INSERT INTO sessions (id, title, board, project, repository, agent, visible, launch, createdAt, updatedAt)
    VALUES (?1, 'An old session', 'embedded', 'VP', ?2, 'bench', 1, '{}', ?3, ?3)`;
  const run = `INSERT INTO runs (id, kind, title, status, queued, board, project, repository, sessionId, detail, startedAt, finishedAt)
    VALUES (?1, 'agent', 'bench', 'completed', 1, 'embedded', 'VP', ?2, ?3, ?4, ?5, ?5)`;
  const text = 'words '.repeat(40);
  store.transaction(() => {
    for (let n = 0; n < runs; n++) {
      if (n % RUNS_IN_A_SESSION === 0) store.run(session, idOf(n), repo, now);
      store.run(run, idOf(n), repo, idOf(n - (n % RUNS_IN_A_SESSION)), text, now);
      store.run("INSERT INTO messages (runId, spec, message, result) VALUES (?1, '{}', ?2, ?2)", idOf(n), text);
    }
    // The board heard of each as it ran.
    store.run('DELETE FROM unreported_runs');
  });
}
