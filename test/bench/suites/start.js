import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { ROOT, withMachine } from '../machine.js';
import { alternate, ms, ratio, timed } from '../measure.js';

const VP = join(ROOT, 'bin/vp');
const COMMANDS = [
  ['-e', '0'],
  [VP, '--help'],
  [VP, 'board', 'work', '--agent', 'bench', '--once'],
];

export default () =>
  withMachine({}, async (machine) => {
    // Node reads this bundle at every start, which triples the time that the ratios are to.
    const bundle = join(machine.home, 'ca.pem');
    writeFileSync(bundle, rootCertificates.join('\n'));
    return [
      ...(await measure(machine, 'bare', machine.env)),
      ...(await measure(machine, '`NODE_EXTRA_CA_CERTS`', { ...machine.env, NODE_EXTRA_CA_CERTS: bundle })),
    ];
  });

async function measure(machine, Environment, env) {
  const contenders = COMMANDS.map((args) => () => timed(() => machine.run(process.execPath, args, { env })));
  const [node, help, once] = await alternate(40, ...contenders);
  const row = (Command, time, Target) => ({
    Command,
    Environment,
    vp: ms(time),
    'Bare Node': ms(node),
    Ratio: ratio(time, node),
    Target,
  });
  return [row('`vp --help`', help, '1.5 ×'), row('`--once` with nothing to claim', once, '3 ×')];
}
