import { join } from 'node:path';
import { ONE_COMMIT, ROOT, withMachine } from './machine.js';
import { alternate, ms, ROUNDS, ratio, timed } from './measure.js';

const CARDS = 20;

/** Each side drains twenty cards in a process of its own, in turn, in one repository. Start-up and exit are included. */
export function race({ label, target, kind = 'bubblewrap', rounds = ROUNDS, settings, peerOptions, ...shape }) {
  return withMachine(shape, async (machine) => {
    machine.agent(ONE_COMMIT, settings);
    const [ours, theirs] = await alternate(
      rounds,
      async () => {
        await machine.plan(CARDS);
        return timed(() => machine.drain(CARDS));
      },
      (round) => {
        const branches = Array.from({ length: CARDS }, (_, card) => `peer-${round}-${card}`);
        const job = {
          kind,
          options: peerOptions,
          repo: machine.repo,
          script: ONE_COMMIT,
          branches,
          log: join(machine.home, 'peer.log'),
        };
        return timed(() => machine.run(process.execPath, [join(ROOT, 'test/bench/peer.js'), JSON.stringify(job)]));
      },
    );
    return {
      'Time per card': label,
      vp: ms(ours / CARDS),
      Peer: ms(theirs / CARDS),
      Ratio: ratio(ours, theirs),
      Target: target,
    };
  });
}
