import { withMachine } from '../machine.js';
import { alternate, ms, ratio, timed } from '../measure.js';

export default () =>
  withMachine({}, async (machine) => {
    const idle = () => machine.vp('board', 'work', '--agent', 'bench', '--once');
    idle();
    const contenders = [() => machine.run(process.execPath, ['-e', '0']), () => machine.vp('--help'), idle];
    const [node, help, once] = await alternate(40, ...contenders.map((contender) => () => timed(contender)));
    const row = (Command, time, Target) => ({
      Command,
      vp: ms(time),
      'Bare Node': ms(node),
      Ratio: ratio(time, node),
      Target,
    });
    return [row('`vp --help`', help, '1.5 ×'), row('`--once` with nothing to claim', once, '3 ×')];
  });
