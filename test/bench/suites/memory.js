import { ONE_COMMIT, withMachine } from '../machine.js';
import { megabytes, ms, timed } from '../measure.js';

const LONG_LINE = "head -c 100000000 /dev/zero | tr '\\0' x; echo";
const EVENT =
  '{"type":"assistant","message":{"content":[{"type":"text","text":"a line of ordinary length, with an é"}]}}';
const OUTPUTS = {
  'No output': ['bench', 'true'],
  '1 GB of text, with a line of 100 MB': [
    'bench',
    `${LONG_LINE}; yes 'a line of ordinary length, with an é' | head -c 900000000`,
  ],
  '1 GB of JSON events, with a line of 100 MB': ['claude', `${LONG_LINE}; yes '${EVENT}' | head -c 900000000; echo`],
};

export default async function memory() {
  const rows = [];
  for (const [label, [name, print]] of Object.entries(OUTPUTS)) {
    await withMachine({}, async (machine) => {
      const result =
        name === 'claude' ? `; echo '{"type":"result","subtype":"success","is_error":false,"result":"Done"}'` : '';
      machine.agent(`${print}; ${ONE_COMMIT}${result}`, { name });
      await machine.plan(1);
      const worker = machine.start([
        'board',
        'work',
        '--agent',
        name,
        '-e',
        'ANTHROPIC_API_KEY=dummy-key',
        '--json',
        '--poll',
        '2m',
      ]);
      const time = await timed(async () => {
        const { outcome, reason } = await worker.next('ended');
        if (outcome !== 'done') throw new Error(reason);
      });
      const peak = `${Math.round(megabytes(worker.child.pid, 'VmHWM'))} MB`;
      rows.push({ 'The agent prints': label, "The worker's peak memory": peak, Took: ms(time), Target: '120 MB' });
    });
  }
  return rows;
}
