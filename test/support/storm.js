// Keeps polling workers running, while killing them and spoiling the board's replies, until every card is in Review.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { kill } from './night.js';

const FAULT_RATE = 0.15;
const MOST_LINES = 20;

const REPLY_FAULTS = {
  drop: () => ({ drop: true }),
  cut: () => ({ cut: true }),
  reset: () => ({ reset: true }),
  repeat: () => ({ repeat: true }),
  delay: (random) => ({ delay: 1 + random() * 700 }),
  status: (random) => ({ status: pick(random, [408, 429, 500, 502, 503]), apply: random() < 0.3 }),
};

/** Returns how many faults of each kind there were, and the errors of the workers that left by themselves. */
export async function weatherStorm(shop, { seed, names, flags }) {
  const { board } = shop;
  const faults = {};
  const exits = [];
  const count = (kind) => Object.assign(faults, { [kind]: (faults[kind] ?? 0) + 1 });
  const weather = randomFrom(`${seed} board`);

  const calm = board.intercept(({ line }) => {
    const kind = weather() < FAULT_RATE && pick(weather, Object.keys(REPLY_FAULTS));
    // A board stores a report that reaches it twice, and no client can prevent that.
    if (!kind || (kind === 'repeat' && /POST .*runs/.test(line))) return undefined;
    count(kind);
    return REPLY_FAULTS[kind](weather);
  });

  async function keepRunning(name) {
    const random = randomFrom(`${seed} ${name}`);
    while (board.cards().some(({ column, blockedAt }) => column !== 'review' && !blockedAt)) {
      const worker = shop.startWork([...flags(name), '--poll', '1s']);
      const exit = await Promise.race([worker.done, lifeOf(worker, random)]);
      if (exit) exits.push(exit.stderr);
      else count('kill');
      await kill(worker);
      // As if it had stayed down for the whole lease.
      const lapsed = random() < 0.25 ? board.cards().filter(({ assignee }) => assignee === name) : [];
      for (const { id } of lapsed) {
        board.expire(id);
        count('expiry');
      }
    }
  }

  await Promise.all(names.map(keepRunning));
  calm();
  return { faults, exits };
}

/** Measured in lines of output, so that a busy machine gets as far between two kills as an idle one. */
async function lifeOf(worker, random) {
  const [lines, moment] = [Math.floor(random() * MOST_LINES), random()];
  const busy = worker.until(new RegExp(`^(.*\\n){${lines}}`)).then(() => sleep(moment * 300));
  const idle = worker.until(/waiting for one\n$/).then(() => sleep(moment * 3000));
  await Promise.race([busy, idle]).catch(() => worker.done);
}

function randomFrom(seed) {
  let drawn = 0;
  return () => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}

function pick(random, choices) {
  return choices[Math.floor(random() * choices.length)];
}
