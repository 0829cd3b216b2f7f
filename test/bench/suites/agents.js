import { withMachine } from '../machine.js';
import { median, ms, timed } from '../measure.js';

const ROUNDS = 5;

/** The `vp agent` commands, among no other named agents and among 1,000 with a system prompt of 4 KB each. */
export default async function agents() {
  const [few, many] = [await measure(0), await measure(1000)];
  return Object.keys(few).map((name) => ({
    Command: `\`vp agent ${name}\``,
    Alone: ms(few[name]),
    'Among 1,000': ms(many[name]),
  }));
}

function measure(others) {
  return withMachine({}, async (machine) => {
    const { store } = machine;
    const sql = `INSERT INTO presets (name, backend, systemPrompt, status, keeper, createdAt, updatedAt)
      VALUES (?1, 'stub', ?2, 'enabled', 'person', ?3, ?3)`;
    store.transaction(() => {
      for (let n = 0; n < others; n++) store.run(sql, `other-${n}`, 'word'.repeat(1000), new Date().toISOString());
    });
    const steps = {
      create: ['critic', '--backend', 'stub', '--system-prompt', 'Find the flaws.'],
      list: [],
      show: ['critic'],
      update: ['critic', '--model', 'large'],
      remove: ['critic'],
    };
    const times = Object.fromEntries(Object.keys(steps).map((name) => [name, []]));
    for (let round = 0; round < ROUNDS; round++) {
      for (const [name, args] of Object.entries(steps))
        times[name].push(await timed(() => machine.vp('agent', name, ...args)));
    }
    return Object.fromEntries(Object.entries(times).map(([name, figures]) => [name, median(figures)]));
  });
}
