// `node test/bench/server.js` measures a real `vp board serve` on loopback. It fails on a double claim, never on time.
import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { withMachine } from './machine.js';
import { median, timed } from './measure.js';
import { timeConsole } from './server-console.js';
import { timeRoutes } from './server-routes.js';
import { withServer } from './server-under-test.js';

const WORKERS = 100;
const CARDS = 10_000;
const CROWD_LIMIT_MS = 60_000;
const REACTIONS = 10;

export async function serverRows() {
  const small = await withServer(20, timeRoutes);
  const large = await withServer(CARDS, timeRoutes);
  return [
    ...(await withServer(CARDS, (server) => crowd(server, 'with no rest', 0, CROWD_LIMIT_MS))),
    ...(await withServer(CARDS, (server) => crowd(server, 'a card a second each', 1000, 15_000))),
    ...(await withServer(0, reactions)),
    ...(await withServer(0, timeConsole)).map(([measure, value]) => row(measure, value)),
    ...[...small].flatMap(([route, value]) => [
      row(`${route}, 20 cards`, value),
      row(`${route}, 10,000 cards`, large.get(route)),
    ]),
  ];
}

function row(measure, value, unit = 'ms') {
  return { measure, value: Number(value.toFixed(2)), unit };
}

/** Each worker follows the events, and takes card after card through a claim, a heartbeat, a hand-over and a report. */
async function crowd({ call, follow }, pace, cardMs, limitMs) {
  const claimed = new Set();
  const waits = [];
  const workers = await Promise.all(
    Array.from({ length: WORKERS }, async (_, index) => {
      const name = `worker-${String(index).padStart(3, '0')}`;
      await follow(name);
      return (await call('POST /api/workers', { projectId: 'VP', name })).item;
    }),
  );
  const began = performance.now();
  async function work(worker, index) {
    const assignee = worker.name;
    await sleep((index * cardMs) / WORKERS);
    while (performance.now() - began < limitMs) {
      const asked = performance.now();
      const { item } = await call('POST /api/board/claim', { projectId: 'VP', assignee });
      waits.push(performance.now() - asked);
      if (!item) return;
      const { key } = item.task;
      if (claimed.has(key)) throw new Error(`${key} was claimed twice.`);
      claimed.add(key);
      await call(`POST /api/workers/${worker.id}/heartbeat`, { status: 'working', task: key, step: 'agent_running' });
      if (cardMs > 0) await sleep(cardMs);
      await call(`POST /api/board/${key}/handover`, { assignee, branchName: key, headSha: 'abcd' });
      await call(`POST /api/ideas/${key}/runs`, { outcome: 'done', workerId: worker.id });
    }
  }
  await Promise.all(workers.map(work));
  const seconds = (performance.now() - began) / 1000;
  const { review } = (await call('GET /api/board?projectId=VP&column=review')).columns;
  if (review.length !== claimed.size)
    throw new Error(`${claimed.size} cards were claimed, but ${review.length} arrived.`);
  const what = `${WORKERS} workers on 10,000 cards, ${pace}`;
  return [
    row(`${what}: cards claimed, none twice`, claimed.size, 'cards'),
    row(`${what}: rate`, claimed.size / seconds, 'cards/s'),
    row(`${what}: claim, median`, median(waits)),
    row(`${what}: claim, p99`, waits.sort((a, b) => a - b)[Math.floor(waits.length * 0.99)]),
  ];
}

/** Each clock starts before the request is sent, and stops when the sandboxed agent itself says so. */
function reactions({ call, url, token }) {
  return withMachine({ env: { VP_BOARD_URL: url, VP_BOARD_TOKEN: token } }, async (machine) => {
    const fifo = join(machine.home, 'signs');
    machine.run('mkfifo', [fifo]);
    const signs = new Socket({ fd: openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
    machine.agent(`trap 'echo > ${fifo}; exit' TERM; echo > ${fifo}; sleep 600 & wait`, { mounts: [fifo] });
    const untilSign = (...request) => timed(() => Promise.all([once(signs, 'data'), call(...request)]));
    const worker = machine.start([
      'board',
      'work',
      '--agent',
      'bench',
      '--json',
      '--repo',
      machine.repo,
      '--poll',
      '2m',
    ]);
    const [starts, cancels] = [[], []];
    for (let round = 0; round < REACTIONS; round++) {
      const { item } = await call('POST /api/ideas', { projectId: 'VP', title: 'A card' });
      await call(`POST /api/ideas/${item.id}/ready`);
      await worker.next('idle');
      await sleep(300);
      starts.push(await untilSign(`PATCH /api/board/${item.id}`, { column: 'planned' }));
      await sleep(300);
      cancels.push(await untilSign(`POST /api/board/${item.id}/cancel`));
    }
    signs.destroy();
    return Object.entries({ 'planned to agent started': starts, 'cancel to agent signalled': cancels }).flatMap(
      ([what, times]) => [
        row(`Remote worker, ${what}: median`, median(times)),
        row(`Remote worker, ${what}: worst`, Math.max(...times)),
      ],
    );
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const { measure, value, unit } of await serverRows())
    console.log(`${String(value).padStart(9)} ${unit.padEnd(8)} ${measure}`);
}
