// A process that owns one run, as a worker would. It is bundled with the sources; the argument is JSON.
// SIGUSR2 terminates the run and SIGHUP kills it. The last line of stderr reports what happened.

import { readFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { findPaths } from '../../src/config/paths.ts';
import { chooseSandbox } from '../../src/sandbox/choose.ts';
import { removeLeftovers } from '../../src/sandbox/leftovers.ts';
import { SandboxError } from '../../src/sandbox/sandbox.ts';
import { Store } from '../../src/store/store.ts';

const { request, launch, interactive, has, deadOwners, dieAfterMs } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const paths = findPaths();
const store = new Store(paths.state);
const report = { notices: [] };

try {
  const sandbox = await chooseSandbox({ ...request, paths, store, onNotice: (text) => report.notices.push(text) });
  Object.assign(report, { kind: sandbox.kind, description: sandbox.description });
  if (has) report.has = await Promise.all(has.map((program) => sandbox.has(program, launch?.mounts ?? [])));
  if (deadOwners) {
    await removeLeftovers(sandbox.kind, async (owner) => deadOwners.includes(owner), { config: request.config, store });
  }
  if (launch) report.exit = await (interactive ? sandbox.interact(launch) : supervise(sandbox));
} catch (error) {
  report.error = { message: error.message, exitCode: error.exitCode, machine: error instanceof SandboxError };
}
process.stderr.write(`\nREPORT ${JSON.stringify(report)}\n`);

async function supervise(sandbox) {
  const starting = sandbox.start(launch);
  if (dieAfterMs !== undefined) setTimeout(() => process.kill(process.pid, 'SIGKILL'), dieAfterMs);
  const run = await starting;
  process.on('SIGUSR2', run.terminate).on('SIGHUP', run.kill);
  process.stdin.pipe(run.stdin);
  const copies = ['stdout', 'stderr'].map((name) => pipeline(run[name], process[name], { end: false }));
  const [exit] = await Promise.all([run.exited, ...copies]);
  return exit;
}
