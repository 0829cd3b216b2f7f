import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { withMachine } from '../machine.js';
import { megabytes } from '../measure.js';

const IDLE_MS = 60_000;
const [BATCHES, BATCH] = [4, 500];

export default () =>
  withMachine({}, async (machine) => {
    const { child, next } = machine.start(['board', 'work', '--agent', 'bench', '--json', '--poll', '2m']);
    await next('idle');
    const before = busyMs(child.pid);
    await sleep(IDLE_MS);
    const share = ((busyMs(child.pid) - before) / IDLE_MS) * 100;
    const rows = [
      { Measure: 'An idle polling worker, over a minute', Result: `${share.toFixed(3)}% of a core`, Target: '0.2%' },
    ];
    for (let batch = 1; batch <= BATCHES; batch++) {
      await machine.plan(BATCH);
      for (let card = 0; card < BATCH; card++) await next('ended');
      const Result = `${Math.round(megabytes(child.pid, 'VmRSS'))} MB, ${readdirSync(`/proc/${child.pid}/fd`).length} descriptors`;
      rows.push({
        Measure: `The same worker after ${(batch * BATCH).toLocaleString('en')} cards`,
        Result,
        Target: 'no growth',
      });
    }
    return rows;
  });

function busyMs(pid) {
  const nanoseconds = (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6;
}
