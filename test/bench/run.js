// `npm run bench [suite…]` prints the tables of docs/performance.md. Nothing here is a test, and nothing fails on time.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';

const SUITES = readdirSync(new URL('suites', import.meta.url)).map((file) => basename(file, '.js'));
const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !SUITES.includes(name));
if (unknown) throw new Error(`There is no suite "${unknown}". Choose from: ${SUITES.join(', ')}.`);

// As root, in a network of its own: the container engines then touch none of this machine's.
if (process.getuid() === 0 && !process.env.VP_BENCH_ISOLATED) {
  const loopback = 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"';
  const again = ['--net', 'sh', '-c', loopback, 'sh', process.execPath, fileURLToPath(import.meta.url), ...wanted];
  process.exit(
    spawnSync('unshare', again, { stdio: 'inherit', env: { ...process.env, VP_BENCH_ISOLATED: '1' } }).status,
  );
}

const git = spawnSync('git', ['--version'], { encoding: 'utf8' }).stdout.trim();
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, ${git}`);
for (const name of wanted.length > 0 ? wanted : SUITES) {
  const rows = await (await import(`./suites/${name}.js`)).default();
  const header = Object.keys(rows[0]);
  const line = (cells) => `| ${cells.join(' | ')} |`;
  console.log(
    [
      '',
      `## ${name}`,
      '',
      line(header),
      line(header.map(() => '---')),
      ...rows.map((row) => line(header.map((key) => row[key] ?? ''))),
    ].join('\n'),
  );
}
