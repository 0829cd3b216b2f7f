import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ONE_COMMIT, withMachine } from '../machine.js';
import { alternate, median, ms, ROUNDS, timed } from '../measure.js';

const LARGE = Number(process.env.VP_BENCH_RUNS ?? 100_000);
const COUNTING = 'select status, count(*) from runs group by status';
const COMMANDS = {
  '`vp status`': ['status'],
  '`vp query`, one page': ['query', '--sql', 'select * from runs order by rowid desc'],
  '`vp query`, counting all runs': ['query', '--sql', COUNTING],
};

// Runs in the sandbox, and writes the times that it took.
const AGENT = `
const { execFileSync, spawn } = require('node:child_process');
const times = {};
async function time(name, rounds, work) {
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    await work();
    (times[name] ??= []).push(performance.now() - start);
  }
}
(async () => {
  let server, lines, id = 0;
  async function call(method, params) {
    server.stdin.write(JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params }) + '\\n');
    const { result } = JSON.parse((await lines.next()).value);
    if (!result || result.isError) throw new Error(method + ' failed');
  }
  await time('MCP: start and initialize', ${ROUNDS}, () => {
    server?.stdin.end();
    server = spawn('vp', ['mcp']);
    lines = require('node:readline').createInterface({ input: server.stdout })[Symbol.asyncIterator]();
    return call('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } });
  });
  await time('MCP: a call of \`current\`', 200, () => call('tools/call', { name: 'current', arguments: {} }));
  server.stdin.end();
  for (const [name, args] of Object.entries(${JSON.stringify({ '`vp tool current`': ['tool', 'current'], ...COMMANDS })}))
    await time(name + ', in the sandbox', ${ROUNDS}, () => execFileSync('vp', args));
  require('node:fs').writeFileSync(process.argv[2], JSON.stringify(times));
})();
`;

/** Status, queries and the run API, on a small store and on one with a long past. */
export default async function status() {
  const [small, large] = [await measure(10), await measure(LARGE)];
  const heading = `${LARGE.toLocaleString('en')} runs`;
  return Object.keys(small).map((What) => ({ What, '10 runs': ms(small[What]), [heading]: ms(large[What]) }));
}

function measure(runs) {
  return withMachine({}, async (machine) => {
    const { store, home, repo } = machine;
    const sql = `INSERT INTO runs (id, kind, title, board, project, repository, owner, status, startedAt, finishedAt)
      VALUES (?1, 'agent', 'bench', 'embedded', 'VP', ?2, 'gone', 'completed', ?3, ?3)`;
    store.transaction(() => {
      for (let n = 0; n < runs; n++) store.run(sql, n.toString(16).padStart(12, '0'), repo, new Date().toISOString());
    });
    const onHost = await alternate(
      ROUNDS,
      ...Object.values(COMMANDS).map((args) => () => timed(() => machine.vp(...args))),
    );

    const shared = join(home, 'shared');
    mkdirSync(shared);
    writeFileSync(join(shared, 'agent.cjs'), AGENT);
    const script = `${process.execPath} ${shared}/agent.cjs ${shared}/times.json && ${ONE_COMMIT}`;
    machine.agent(script, { mounts: [`${shared}:rw`], sandbox: 'bubblewrap', network: 'none' });
    await machine.plan(1);
    await machine.drain(1);
    const inSandbox = Object.entries(JSON.parse(readFileSync(join(shared, 'times.json'), 'utf8')));
    return Object.fromEntries([
      ...Object.keys(COMMANDS).map((name, place) => [name, onHost[place]]),
      ...inSandbox.map(([name, times]) => [name, median(times)]),
    ]);
  });
}
