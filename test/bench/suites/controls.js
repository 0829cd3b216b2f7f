import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startHttpBoard } from '../../support/http-board.js';
import { withMachine } from '../machine.js';
import { median, ms, timed } from '../measure.js';

const TIMES = 10;

/** Each clock starts before the command that a person would type is launched, and stops when the agent itself says so. */
export default async function controls() {
  const remote = await startHttpBoard();
  const [embedded, distant] = [await measure(), await measure(remote)];
  await remote.close();
  const row = (Measure, times, Target) => ({
    Measure,
    Median: ms(median(times)),
    Worst: ms(Math.max(...times)),
    Target,
  });
  return [
    row('`vp board add` to agent started, `--poll 2m`, embedded', embedded.start, '250 ms'),
    row('`vp board cancel` to agent signalled, embedded', embedded.cancel, '250 ms'),
    row('`vp board stop` to agent signalled, embedded', embedded.stop, '250 ms'),
    row('`vp board cancel` to agent signalled, vibepod-board', distant.cancel, '3,500 ms'),
    row('`vp board stop` to agent signalled, vibepod-board', distant.stop, '3,500 ms'),
  ];
}

function measure(remote) {
  return withMachine({ env: remote && { VP_BOARD_URL: remote.url, VP_BOARD_TOKEN: remote.token } }, async (machine) => {
    const fifo = join(machine.home, 'signs');
    machine.run('mkfifo', [fifo]);
    const signs = new Socket({ fd: openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
    machine.agent(`trap 'echo > ${fifo}; exit' TERM; echo > ${fifo}; sleep 600 & wait`, { mounts: [fifo] });
    const untilSign = (...args) => timed(() => Promise.all([once(signs, 'data'), void machine.start(args)]));
    const times = { start: [], cancel: [], stop: [] };
    for (let round = 0; round < TIMES; round++) {
      const worker = machine.start([
        'board',
        'work',
        '--agent',
        'bench',
        '--name',
        'bench',
        '--json',
        '--repo',
        machine.repo,
        '--poll',
        remote ? '1s' : '2m',
        '--label',
        `r${round}`,
      ]);
      for (const control of ['cancel', 'stop']) {
        await worker.next('idle');
        await sleep(300);
        times.start.push(await untilSign('board', 'add', 'A card', '--label', `r${round}`));
        const { task } = await worker.next('claimed');
        // At any point between two heartbeats.
        await sleep(300 + (remote ? (round * 3000) / TIMES : 0));
        times[control].push(await untilSign('board', control, control === 'cancel' ? task : 'bench'));
      }
      await worker.done;
    }
    signs.destroy();
    return times;
  });
}
