// Drives the Sandbox interface from a process of its own (test/sandbox/owner.js), on a scratch machine.
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll } from 'vitest';
import { sandboxed } from './sandboxes.js';
import { PROJECT_ROOT } from './scratch.js';

// Beside node_modules' packages, so that it finds SQLite.
export const OWNER = join(PROJECT_ROOT, `node_modules/.cache/owner-${randomUUID()}.mjs`);

buildSync({
  entryPoints: [join(PROJECT_ROOT, 'test/sandbox/owner.js')],
  outfile: OWNER,
  bundle: true,
  format: 'esm',
  platform: 'node',
  external: ['@photostructure/sqlite'],
  loader: { '.sh': 'text' },
});
afterAll(() => rmSync(OWNER));

/** A sandboxed machine with a workspace, whose `launch` runs a shell script in the sandbox, and `choose` only chooses. */
export async function owning(context, kind, machineOptions) {
  const machine = await sandboxed(context, kind, machineOptions);
  const workspace = dirname(machine.write('work/README.md', 'A workspace.\n'));

  /** Writes the owner's instructions, and returns their path. */
  function instructions(script, { config, agent, request, launch, ...actions } = {}) {
    const limits = { memory: '1g', processes: 500 };
    const base = { ...machine.settings, board: {}, hostPorts: [], limits, agents: { mine: { image: machine.image } } };
    const run = { id: randomUUID(), owner: 'me', command: ['sh', '-c', script], env: {}, workspace, mounts: [] };
    const all = {
      request: {
        config: { ...base, ...config },
        agent: { name: 'mine', program: 'sh', shared: { mounts: [] }, ...agent },
        overlay: true,
        ...request,
      },
      launch: script === undefined ? undefined : { ...run, ...launch },
      ...actions,
    };
    return machine.write(`${run.id}.json`, JSON.stringify(all));
  }

  function begin(script, { host, ...options } = {}) {
    const running = machine.start([instructions(script, options)], { script: OWNER, ...host });
    const done = running.done.then(({ stdout, stderr }) => {
      const [words, report = '{}'] = stderr.split('\nREPORT ');
      return { stdout, stderr: words, ...JSON.parse(report) };
    });
    return { ...running, done };
  }

  const launch = (script, options) => begin(script, options).done;
  return { ...machine, workspace, instructions, begin, launch, choose: (options) => launch(undefined, options) };
}

/** The command lines of this machine's processes that contain `mark`. */
export function processesWith(mark) {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map(commandLineOf)
    .filter((line) => line.includes(mark));
}

function commandLineOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  } catch {
    return '';
  }
}
