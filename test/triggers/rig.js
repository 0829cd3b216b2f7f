// A workshop with a daemon, a clock that can be set, and a view of the store.
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { departure } from '../../src/runs/daemon/departure.ts';
import { ringAll } from '../../src/store/owners.ts';
import { office } from '../tasks/office.js';

/** An agent that keeps each prompt in `$SHARED/prompts`. */
export const LISTEN = '{ cat; echo; } >> "$SHARED/prompts"';

/** `clock` is the time at the start. The daemon is left to start on demand. */
export async function automated({ clock = '2030-01-07T08:00:10Z', config, ...options } = {}) {
  const shop = await office({ script: LISTEN, config: { default_agent: 'mine', ...config }, ...options });
  const clockFile = join(shop.root, 'clock');
  const preload = fileURLToPath(new URL('clock.cjs', import.meta.url));
  Object.assign(shop.env, {
    TZ: 'UTC',
    SHARED: shop.shared,
    TEST_CLOCK: clockFile,
    NODE_OPTIONS: `--require "${preload}"`,
  });
  const { store, until } = shop;

  const now = () => Date.now() + Number(readFileSync(clockFile, 'utf8'));
  async function setClock(time) {
    renameSync(shop.write('clock.new', String(new Date(time).getTime() - Date.now())), clockFile);
    await ringAll(store);
  }
  await setClock(clock);

  const firings = (id) => store.all('SELECT * FROM firings WHERE triggerId = ? ORDER BY id', id);
  const row = (id) => store.get('SELECT * FROM triggers WHERE id = ?', id);
  const inRepo = (more) => ({ cwd: shop.repo, ...more });

  return {
    ...shop,
    ...{ now, setClock, firings, row },
    /** Adds a trigger, and returns its id. */
    add: async (kind, ...args) => JSON.parse(await shop.cli([kind, 'add', '--json', ...args])).id,
    view: (kind, id) => shop.json([kind, 'show', id], inRepo()),
    attempt: (args, more) => shop.vp(args, inRepo(more)),
    lines: (name) => (existsSync(join(shop.shared, name)) ? shop.read(name).split('\n').filter(Boolean) : []),
    notices: () => store.all("SELECT text FROM requests WHERE kind = 'notice' ORDER BY rowid").map(({ text }) => text),
    /** What the trigger has sent to agents, oldest first. */
    messages: (id) =>
      store
        .all(
          "SELECT message FROM runs JOIN messages ON runId = id WHERE triggerId = ? AND kind = 'agent' ORDER BY runs.rowid",
          id,
        )
        .map(({ message }) => message),
    reaches: (id, state) => until(() => row(id).state === state),
    daemonLeaves: shop.settled,
    /** Waits until the trigger has this many firings and none is in flight, and returns them. */
    settled: (id, count) =>
      until(() => {
        const all = firings(id);
        return all.length >= count && all.every(({ status }) => !['started', 'planning'].includes(status)) && all;
      }),
    async killDaemon() {
      const { pid, owner } = await shop.daemon();
      process.kill(pid, 'SIGKILL');
      await departure(store, owner);
    },
  };
}
