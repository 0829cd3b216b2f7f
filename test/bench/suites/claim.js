import { withMachine } from '../machine.js';
import { alternate, ms, ratio, timed } from '../measure.js';

const FILTERS = {
  'Any card': {},
  'By label and readiness': { labels: ['rare'], minReadiness: 5 },
  'Nothing matches': { labels: ['odd', 'even'] },
};

/** Two cards in three wait for the one before. */
export const withDependencies = (n) => ({
  dependsOn: n % 3 === 0 ? [] : [`VP-${n}`],
  labels: [n % 2 ? 'odd' : 'even', ...(n % 30 === 0 ? ['rare'] : [])],
  readiness: { score: (n % 7) + 4, reason: 'Scored' },
});

export default () =>
  withMachine({ files: 1 }, (small) =>
    withMachine({ files: 1 }, async (large) => {
      await small.plan(10_000, withDependencies);
      await large.plan(100_000, withDependencies);
      const rows = [];
      for (const [Claim, filter] of Object.entries(FILTERS)) {
        const claimOn = (machine) => () =>
          timed(() => machine.board.claim({ project: 'VP', assignee: 'bench', ...filter }));
        const [few, many] = await alternate(200, claimOn(small), claimOn(large));
        rows.push({
          Claim,
          '10,000 cards': ms(few),
          '100,000 cards': ms(many),
          Ratio: ratio(many, few),
          Target: '10 ms, 2 ×',
        });
      }
      return rows;
    }),
  );
