// Scratch machines with a real sandbox. What this machine lacks skips the test with the reason, or fails it in CI.
//
//   test.for(KINDS)('… in %s', async (kind, context) => {
//     const machine = await sandboxed(context, kind, { ordinaryUser: true });
//     machine.configure({ agents: { mine: { command: ['sh', '-c', '…'], image: machine.image } } });
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { inject } from 'vitest';
import { IMAGE } from './sandboxes-image.js';
import { SYSTEM_PATH, scratch } from './scratch.js';

export const ENGINES = ['podman', 'docker'];
export const KINDS = ['bubblewrap', ...ENGINES];
export const IS_ROOT = process.getuid() === 0;

/**
 * A `scratch()` machine that can use this kind (or `none`). Its `configure` starts from `settings`: that sandbox, and no
 * network beyond `hostPorts` and providers on loopback. `image` is the image to give an agent, undefined where none is used.
 * With `ordinaryUser`, vp and git run without root even when the suite has it.
 */
export async function sandboxed(context, kind, { ordinaryUser = false, env } = {}) {
  need(context, lackOf(kind));
  const user = ordinaryUser && IS_ROOT ? await provided(context, 'user') : undefined;
  const engine = kind === 'podman' && user ? 'rootless' : kind;
  const engineEnv = ENGINES.includes(kind) ? await provided(context, engine) : {};
  const machine = scratch({ env: { ...engineEnv, ...env }, user });
  const settings = { sandbox: kind, network: 'none' };
  const configure = (more) => machine.configure({ ...settings, ...more });
  configure();
  /** Runs the engine's own client, and returns its output. */
  const client = (...args) => machine.run(kind, args);
  return { ...machine, kind, settings, configure, client, image: ENGINES.includes(kind) ? IMAGE : undefined };
}

/** Call first in a test that runs a real agent program. */
export function loopbackOnly(context) {
  const devices = existsSync('/proc/net/dev') ? readFileSync('/proc/net/dev', 'utf8').match(/\S+(?=:)/g) : ['unknown'];
  // Some kernels put these unconnected tunnels in every namespace.
  const isolated = devices.every((name) => /^(lo|(tunl|sit|gre|gretap|erspan|ip6?_vti|ip6tnl|ip6gre)0)$/.test(name));
  need(context, !isolated && 'needs a network namespace with only loopback, which `npm test` makes when run as root');
}

/** Skips the test when there is a reason to. In CI nothing may skip, so there it fails. */
export function need(context, reason) {
  if (!reason) return;
  if (process.env.CI === 'true') throw new Error(`Nothing may skip in CI, and this test ${reason}.`);
  context.skip(reason);
}

export function needPrograms(context, ...programs) {
  need(context, lackOfPrograms(programs));
}

const lacks = new Map();

function lackOf(kind) {
  if (!lacks.has(kind)) lacks.set(kind, findLack(kind));
  return lacks.get(kind);
}

function findLack(kind) {
  if (kind === 'none') return undefined;
  if (process.platform !== 'linux') return 'needs Linux';
  if (kind === 'podman') return lackOfPrograms(['podman', 'runc']) ?? lackOfSubordinateIds();
  if (kind === 'docker') return IS_ROOT ? lackOfPrograms(['docker', 'dockerd']) : 'needs root, for a private dockerd';
  const works = succeeds('bwrap --unshare-net --unshare-pid --ro-bind / / --proc /proc true');
  return works ? undefined : 'needs a working bubblewrap';
}

function lackOfSubordinateIds() {
  const has = IS_ROOT || succeeds('grep -qE "^($(id -u)|$(id -un)):" /etc/subuid');
  return has ? undefined : 'needs an entry in /etc/subuid, for rootless Podman';
}

function lackOfPrograms(programs) {
  const missing = programs.filter((program) => !succeeds(`command -v ${program}`));
  return missing.length > 0 ? `needs ${missing.join(' and ')}` : undefined;
}

function succeeds(script) {
  return spawnSync('sh', ['-c', script], { env: { PATH: SYSTEM_PATH } }).status === 0;
}

/** What the global set-up makes under this name, made on first use. */
export async function provided(context, name) {
  const response = await new Promise((resolve, reject) => {
    get({ socketPath: inject('sandboxServices'), path: `/${name}`, agent: false }, resolve).on('error', reject);
  });
  const { value, error } = await json(response);
  need(context, error && `needs ${name}, which did not start: ${error}`);
  return value;
}
