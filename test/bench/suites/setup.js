import { withMachine } from '../machine.js';
import { alternate, ms, timed } from '../measure.js';

const DOCTOR = ['doctor', '--agent', 'bench', '--network', 'none'];
const TAB = ['completion', 'bash', '--complete', '--'];

const COMMANDS = {
  '`vp doctor --quick`': [...DOCTOR, '--quick'],
  '`vp doctor`, with `true` as verify': DOCTOR,
  'Tab on a command': [...TAB, 'board', 'wo'],
  'Tab on a flag of `vp board work`': [...TAB, 'board', 'work', '--sa'],
  'Tab on an agent': [...TAB, 'board', 'work', '--agent', ''],
  '`vp service install --print`': ['service', 'install', '--print'],
  '`vp service install --cron worker`': [
    'service',
    'install',
    '--cron',
    'worker',
    '--agent',
    'bench',
    '--network',
    'none',
  ],
  '`vp service list`': ['service', 'list'],
};

/** Setting a machine up, beside a repository of 200 files and one of 5,000. */
export default async function setup() {
  const [small, large] = [await measure({ files: 200 }), await measure({ files: 5000 })];
  return Object.keys(COMMANDS).map((Command, at) => ({ Command, Small: ms(small[at]), Large: ms(large[at]) }));
}

function measure(size) {
  return withMachine(size, (machine) => {
    machine.agent('true', { verify: 'true' });
    return alternate(5, ...Object.values(COMMANDS).map((args) => () => timed(() => machine.vp(...args))));
  });
}
