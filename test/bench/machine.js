// A throw-away home with a generated repository, a board that can be filled quickly, and `vp`.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { stringify } from 'yaml';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const ONE_COMMIT = 'date +%N > out.txt && git add out.txt && git commit -qm work';

// Cards are planned in this process, since a `vp board add` for each of 100,000 would take hours.
const inside = join(ROOT, 'node_modules/.cache/vp-bench/inside.mjs');
await build({
  stdin: {
    contents: "export * from './store/store.ts'; export * from './board/embedded/embedded-board.ts';",
    resolveDir: join(ROOT, 'src'),
  },
  outfile: inside,
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
const { Store, embeddedBoard } = await import(inside);

export async function withMachine({ files = 200, refs = 0, commits = 1, env: more }, use) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'vp-bench-')));
  const repo = join(home, 'app');
  const [configDir, stateDir] = [join(home, '.config/vibepod'), join(home, '.local/state/vibepod')];
  const env = {
    HOME: home,
    PATH: `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`,
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${home}/no-bus`,
    ...more,
  };
  const run = (program, args, options) =>
    execFileSync(program, args, { cwd: repo, env, maxBuffer: 2 ** 30, ...options });
  for (const folder of [repo, configDir]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(home, '.gitconfig'), '[user]\n\tname = Bench\n\temail = bench@example.invalid\n');
  writeFileSync(join(configDir, 'allowed_dirs.json'), JSON.stringify([repo]));
  run('git', ['init', '-q', '-b', 'main']);
  run('git', ['fast-import', '--quiet'], { input: history({ files, refs, commits }) });
  run('git', ['pack-refs', '--all']);
  run('git', ['reset', '-q', '--hard']);

  const store = new Store(stateDir);
  const board = embeddedBoard(store);
  await board.ensureProject('VP', repo);
  const started = [];

  /** Starts `vp`. `next(type)` waits for the next `--json` event of that type. */
  function start(args, options) {
    const child = spawn(process.execPath, [join(ROOT, 'bin/vp'), ...args], {
      cwd: repo,
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
      ...options,
    });
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const done = once(child, 'close');
    started.push({ child, done });
    async function next(type) {
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        const event = JSON.parse(line.value);
        if (event.type === type) return event;
      }
      throw new Error(`vp ${args.join(' ')} ended with no ${type} event.`);
    }
    return { child, done, next };
  }

  const machine = {
    ...{ home, repo, stateDir, env, store, board, run, start },
    vp: (...args) => run(process.execPath, [join(ROOT, 'bin/vp'), ...args]),
    /** Makes `bench` an agent that runs this script. */
    agent(script, { name = 'bench', image, mounts, ...settings } = {}) {
      const agents = { [name]: { command: ['sh', '-c', script], image, mounts } };
      writeFileSync(join(configDir, 'config.yaml'), stringify({ ...settings, agents }));
    },
    async plan(count, fields = () => ({})) {
      for (let index = 0; index < count; index++)
        await board.add('VP', { title: `Card ${index}`, ...fields(index) }, 'planned');
    },
    /** Drains the board, and insists that every card was handed over. */
    async drain(count, ...flags) {
      const worker = start(['board', 'work', '--agent', 'bench', '--json', ...flags]);
      const { handedOver } = await worker.next('summary');
      await worker.done;
      if (handedOver !== count) throw new Error(`Only ${handedOver} of ${count} cards were handed over.`);
    },
  };
  try {
    machine.agent(ONE_COMMIT);
    return await use(machine);
  } finally {
    for (const { child } of started) child.kill('SIGKILL');
    await Promise.all(started.map(({ done }) => done));
    store.close();
    execFileSync('rm', ['-rf', home]);
  }
}

/** Files of about 2 KB in up to 2,500 folders. Half of the refs are branches, and half are tags. */
function history({ files, refs, commits }) {
  const data = (text) => `data ${text.length}\n${text}\n`;
  const commit = (n) =>
    `commit refs/heads/main\nmark :${n}\ncommitter Bench <bench@example.invalid> ${1e9 + n} +0000\n${data(`Commit ${n}`)}`;
  const folders = Math.min(2500, Math.ceil(files / 20));
  const file = (n, version) =>
    `M 644 inline src/d${n % folders}/f${n}.txt\n${data(`line of file ${n}, version ${version}\n`.repeat(64))}`;
  const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join('');
  return [
    commit(1) + times(files, (n) => file(n, 0)),
    times(commits - 1, (n) => commit(n + 2) + file(n % files, n + 1)),
    times(refs, (n) => `reset refs/${n % 2 ? 'heads' : 'tags'}/old-${n}\nfrom :${(n % commits) + 1}\n`),
  ].join('');
}
