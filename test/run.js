// Runs vitest with these arguments. As root, it does so in a new network namespace that has only loopback,
// which the tests of real agent programs and of the private network insist on.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const vitest = [process.execPath, `${root}node_modules/vitest/vitest.mjs`, 'run', ...process.argv.slice(2)];
const isolate = ['unshare', '--net', 'sh', '-c', 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', 'sh'];

const run = ([program, ...args], stdio) => spawnSync(program, args, { cwd: root, stdio }).status ?? 1;
const canIsolate = process.getuid?.() === 0 && run([...isolate, 'true'], 'ignore') === 0;

process.exitCode = run(canIsolate ? [...isolate, ...vitest] : vitest, 'inherit');
