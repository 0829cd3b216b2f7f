import { randomUUID } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { mkdtempSync, rmSync } from 'node:fs';
import { isIP } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Agent } from '../../agents/agent.ts';
import type { Config } from '../../config/config.ts';
import { NO_OWNER } from '../../sandbox/probe.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { attempt, type Finding, failed, ok, skipped } from './finding.ts';
import { isContainer } from './sandbox.ts';

const ENDPOINTS: Record<string, [variable: string, usual: string]> = {
  claude: ['ANTHROPIC_BASE_URL', 'api.anthropic.com'],
  codex: ['OPENAI_BASE_URL', 'api.openai.com'],
  gemini: ['GOOGLE_GEMINI_BASE_URL', 'generativelanguage.googleapis.com'],
};
const ANY_NAME = 'example.com';
const NO_TOOL = 127;
const LOOK_UP = 'if command -v getent; then exec getent hosts "$1"; else exec nslookup "$1"; fi';
const LIMIT_MS = 15_000;

/** The host that the agent connects to first: a proxy, or else its model's. */
export function firstHost({ name, shared }: Agent, providerUrl: string | undefined): string {
  const [variable = '', usual = ANY_NAME] = ENDPOINTS[name] ?? [];
  const address = process.env.https_proxy || process.env.HTTPS_PROXY || providerUrl || shared.env[variable] || usual;
  return URL.parse(address.includes('://') ? address : `http://${address}`)?.hostname || usual;
}

export async function checkDns(
  sandbox: Sandbox,
  { network }: Config,
  host: string,
  signal: AbortSignal,
): Promise<Finding> {
  if (network === 'none') return skipped('dns', 'The network is set to none');
  if (host === 'localhost' || isIP(host.replace(/^\[|\]$/g, '')))
    return skipped('dns', `The agent connects to ${host}`);
  const { value: code, problem } = await attempt(() => lookUpInside(sandbox, host, signal));
  if (problem !== undefined) return failed('dns', problem);
  if (code === 0) return ok('dns', `${host} resolves in the sandbox`);
  if (code === NO_TOOL) return skipped('dns', 'The sandbox has neither getent nor nslookup');
  signal.throwIfAborted();
  if (!(await attempt(() => lookup(host))).value)
    return failed('dns', `${host} does not resolve on this machine at all. Check your connection, or set HTTPS_PROXY.`);
  const fix = isContainer(sandbox)
    ? `Give ${sandbox.kind} a DNS server that containers can reach`
    : 'The sandbox asks only the first nameserver in /etc/resolv.conf. Put one first that knows the name';
  return failed(
    'dns',
    `${host} resolves on this machine, but not in the sandbox. ${fix}, or use --network host, which lets runs reach your local services.`,
  );
}

async function lookUpInside(sandbox: Sandbox, host: string, signal: AbortSignal): Promise<number> {
  const workspace = mkdtempSync(join(tmpdir(), 'vp-doctor-'));
  try {
    const command = ['/bin/sh', '-c', LOOK_UP, 'sh', host];
    const run = await sandbox.start({ id: randomUUID(), owner: NO_OWNER, command, env: {}, workspace, mounts: [] });
    const kill = (): void => run.kill();
    const timer = setTimeout(kill, LIMIT_MS);
    signal.addEventListener('abort', kill);
    run.stdout.resume();
    run.stderr.resume();
    const { code } = await run.exited;
    clearTimeout(timer);
    signal.removeEventListener('abort', kill);
    return code;
  } finally {
    rmSync(workspace, { recursive: true, force: true });
  }
}
