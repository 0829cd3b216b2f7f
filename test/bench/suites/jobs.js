import { ONE_COMMIT, withMachine } from '../machine.js';
import { ms, ratio, timed } from '../measure.js';

export default () =>
  withMachine({}, async (machine) => {
    machine.agent(`sleep 5; ${ONE_COMMIT}`);
    await machine.plan(64);
    const time = await timed(() => machine.drain(64, '--jobs', '16'));
    return [
      {
        Measure: '`--jobs 16`, 64 cards whose agent sleeps 5 s',
        vp: ms(time),
        Ratio: `${ratio(time, 20_000)} the ideal 20 s`,
        Target: '1.25 ×',
      },
    ];
  });
