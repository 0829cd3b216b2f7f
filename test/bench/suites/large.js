import { ROUNDS } from '../measure.js';
import { race } from '../race.js';

const label = '50,000 files and 5,000 refs, bubblewrap';

export default async () => [
  await race({ label, target: '0.25 ×', files: 50_000, refs: 5000, rounds: Math.min(ROUNDS, 3) }),
];
