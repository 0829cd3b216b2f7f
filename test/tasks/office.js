// A workshop for background runs. Its agent `mine` keeps each prompt, and runs the lines of it that start with "$ ".
import { existsSync, watch } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { departure } from '../../src/runs/daemon/departure.ts';
import { liveDaemon } from '../../src/runs/daemon/post.ts';
import { Store } from '../../src/store/store.ts';
import { workshop } from '../support/workshop.js';

const OBEY = `cat > "$SHARED/prompt-$VP_RUN_ID"; eval "$(sed -n 's/^\\$ //p' "$SHARED/prompt-$VP_RUN_ID")"`;

/** A prompt for `mine`. */
export const script = (...lines) => lines.map((line) => `$ ${line}`).join('\n');
export const commit = (name) => `echo ${name} > ${name} && git add -A && git commit -qm "Add ${name}"`;

export async function office(options) {
  const shop = await workshop({ script: OBEY, ...options });
  const store = new Store(shop.stateDir);
  onTestFinished(async () => {
    await shop.vp(['daemon', 'stop']);
    store.close();
  });
  const inRepo = (more) => ({ cwd: shop.repo, ...more });
  const status = (id) => shop.json(['task', 'status', id]);

  /** Resolves with the first truthy answer of `look`, which is asked again at each write to the store. */
  async function until(look) {
    let wake = () => {};
    const watcher = watch(shop.stateDir, () => wake());
    try {
      for (;;) {
        const changed = new Promise((resolve) => {
          wake = resolve;
        });
        // The write that woke us may not be committed yet, and this waits for it.
        const found = store.transaction(look);
        if (found) return found;
        await changed;
      }
    } finally {
      watcher.close();
    }
  }

  let scripts = 0;
  return {
    ...shop,
    ...{ store, status, until },
    task: (args, more) => shop.vp(['task', 'create', ...args], inRepo(more)),
    create: (args, more) => shop.json(['task', 'create', ...args], inRepo(more)),
    /** Waits for the run's ending, whatever it is. */
    async finish(args, more) {
      const { stdout, output } = await shop.vp(['task', 'create', ...args, '--sync', '--json'], inRepo(more));
      if (!stdout) throw new Error(output);
      return JSON.parse(stdout);
    },
    async reaches(id, condition) {
      await until(() => store.get(`SELECT 1 FROM runs WHERE id = ? AND ${condition}`, id));
      return status(id);
    },
    async ended(id) {
      await until(() => store.get('SELECT 1 FROM runs WHERE id = ? AND finishedAt NOT NULL', id));
      return status(id);
    },
    /** Waits until the on-demand daemon has nothing left to do, and gives every agent's run, oldest first. */
    async settled() {
      for (let post = await liveDaemon(store); post; post = await liveDaemon(store)) await departure(store, post.owner);
      return (await shop.json(['task', 'list', '--kind', 'agent', '--limit', '1000'])).reverse();
    },
    daemon: () => liveDaemon(store),
    promptOf: (id) => existsSync(join(shop.shared, `prompt-${id}`)) && shop.read(`prompt-${id}`),
    /** The flag with which an agent hands these lines to another. */
    delegated(...lines) {
      return `--message-file ${shop.write(`shared/script-${++scripts}`, script(...lines))}`;
    },
  };
}
