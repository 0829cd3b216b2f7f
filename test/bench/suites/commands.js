import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ONE_COMMIT, withMachine } from '../machine.js';
import { median, ms, timed } from '../measure.js';
import { withDependencies } from './claim.js';

const SMALL = { files: 200, cards: 20, attempts: 1, runs: 10, logMegabytes: 0.01, changed: 1 };
const LARGE = {
  files: 5000,
  commits: 20_000,
  refs: 40_000,
  cards: 100_000,
  attempts: 5000,
  runs: 100_000,
  logMegabytes: 1024,
  changed: 2000,
};

/** Every command, on a small machine and on one with a long past. Of the large one's 40,000 refs, 20,000 are branches. */
export default async function commands() {
  const [small, large] = [await measure(SMALL), await measure(LARGE)];
  return Object.keys(small).map((name) => ({
    Command: `\`vp ${name}\``,
    Small: ms(small[name]),
    Large: ms(large[name]),
  }));
}

function measure(size) {
  return withMachine(size, async (machine) => {
    const times = {};
    async function time(name, args = name.split(' ')) {
      times[name] ??= [];
      times[name].push(
        await timed(async () => {
          const { child, done } = machine.start(args);
          child.stdout.removeAllListeners('data').resume();
          if ((await done)[0] !== 0) throw new Error(`vp ${args.join(' ')} failed.`);
        }),
      );
    }
    const run = await furnish(machine, size);
    for (let round = 0; round < 3; round++) await timeAll(machine, time, run, round);
    return Object.fromEntries(Object.entries(times).map(([name, figures]) => [name, median(figures)]));
  });
}

async function timeAll(machine, time, run, round) {
  const { key } = await machine.board.add('VP', { title: 'To be worked' }, 'planned');
  const work = ['board', 'work', '--agent', 'bench', '--task', key];
  await time('board work --dry-run', [...work, '--dry-run']);
  await time('board work --task', [...work, '--verify', 'true']);
  await time('board diff', ['board', 'diff', key]);
  await time('board review');
  await time('board rework', ['board', 'rework', key, 'Once more']);
  machine.vp(...work);
  await time('board accept', ['board', 'accept', key]);
  await time('board add', ['board', 'add', 'One more', '--depends-on', 'VP-3']);
  await time('board show', ['board', 'show', 'VP-1']);
  await time('board edit', ['board', 'edit', 'VP-2', '--details', `Version ${round}`]);
  await time('board move', ['board', 'move', 'VP-4', round % 2 ? 'planned' : 'done']);
  for (const name of ['list', 'list --json', 'workers', 'pause', 'resume']) await time(`board ${name}`);
  await machine.board.claim({ project: 'VP', assignee: 'other', task: 'VP-7' });
  await time('board cancel', ['board', 'cancel', 'VP-7']);
  await time('task list');
  await time('task list --agent', ['task', 'list', '--agent', 'none']);
  await time('task status', ['task', 'status', 'VP-1']);
  await time('task logs', ['task', 'logs', run]);
  await time('task rm', ['task', 'rm', runId(round + 1)]);
  await time('shell', ['shell', '--agent', 'bench', '--', 'true']);
  await time('run', ['run', 'bench', '--', 'idle']);
  await time('init --yes', ['init', '--yes', '--agent', 'bench', '--verify', 'true']);
  machine.run('rm', ['-r', '.vibepod']);
  for (const name of [
    'clean',
    'config show',
    'config path',
    'config allow-dir',
    'config list-allowed-dirs',
    'profile list',
  ])
    await time(name);
}

const runId = (n) => n.toString(16).padStart(12, '0');

async function furnish(machine, { cards, attempts, runs, logMegabytes, changed }) {
  const { board, store } = machine;
  // With an argument, as under `vp run`, it does nothing.
  machine.agent(
    `[ $0 = idle ] && exit; mkdir -p new; for n in $(seq ${changed}); do echo $VP_RUN_ID $n > new/$n; done; ${ONE_COMMIT}`,
  );
  await machine.plan(cards, withDependencies);
  for (let attempt = 0; attempt < attempts; attempt++) {
    await board.claim({ project: 'VP', assignee: 'earlier', task: 'VP-1' });
    await board.release('VP-1', { assignee: 'earlier', outcome: 'released', note: 'Stopped' });
    await board.addReport('VP-1', {
      outcome: 'failed',
      summary: 'words '.repeat(300),
      commits: [],
      verifyOutput: 'line\n'.repeat(500),
    });
  }
  const sql = `INSERT INTO runs (id, kind, title, taskKey, owner, sandbox, workspace, status, startedAt, finishedAt)
    VALUES (?1, 'agent', 'bench', ?2, 'gone', 'bubblewrap', '/', 'completed', ?3, ?3)`;
  store.transaction(() => {
    for (let n = 0; n < runs; n++) store.run(sql, runId(n), `VP-${n + 1}`, new Date().toISOString());
  });
  const folder = join(machine.stateDir, 'logs', runId(runs - 1));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, '0.log'), Buffer.alloc(Math.round(logMegabytes * 2 ** 20), 'a line of a transcript\n'));
  return runId(runs - 1);
}
