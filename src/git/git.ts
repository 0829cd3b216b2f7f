import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { hostPath } from '../config/host-path.ts';
import { codeOf, UserError } from '../errors.ts';

export interface GitCall {
  /** Always named, so that git never goes looking from a folder that an agent could write. */
  gitDir: string;
  workTree?: string;
  input?: string | Readable;
  config?: Record<string, string>;
  env?: Record<string, string>;
  signal?: AbortSignal;
  /** It may reach a remote: it gets a time limit, and the user's settings for SSH and TLS. */
  network?: boolean;
  /** Input and output are bytes, one to a character, and the output is not trimmed. For patches and lists of names. */
  bytes?: boolean;
  /** Git is stopped once its output is longer than this, and what came until then is returned. */
  mostBytes?: number;
  /** A warning that matches is a failure. Git passes over what it cannot read, and exits 0. */
  failOn?: RegExp;
}

export type GitErrorKind = 'machine' | 'no-base' | 'not-a-repository' | 'checked-out' | 'other';

export class GitError extends UserError {
  readonly kind: GitErrorKind;

  constructor(kind: GitErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

const KINDS: [GitErrorKind, RegExp][] = [
  ['machine', /Permission denied|Read-only file system|insufficient permission|Cannot allocate memory/],
  ['not-a-repository', /not a git repository/],
  ['checked-out', /(checked out|used by worktree) at '/],
];

const NETWORK_LIMIT_MS = 180_000;
const HOW_TO_CONNECT = /^GIT_(SSH|SSL_|PROXY_)/;

const ALWAYS = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.splitIndex': 'false',
  'core.filesRefLockTimeout': '5000',
  'submodule.recurse': 'false',
  'log.showSignature': 'false',
  'maintenance.auto': 'false',
  'gc.auto': '0',
};

/** Runs git on the host, with no hooks, fsmonitor, prompts or inherited `GIT_*`, and returns its output. */
export function git(args: string[], { gitDir, workTree, env, ...call }: GitCall): Promise<string> {
  const where = { GIT_DIR: gitDir, ...(workTree && { GIT_WORK_TREE: workTree }) };
  return gitFrom(workTree ?? gitDir, args, { ...call, env: { ...env, ...where } });
}

/** Lets git find the repository itself. Only for a folder that the user named. */
export async function gitFrom(cwd: string, args: string[], call: Omit<GitCall, 'gitDir'> = {}): Promise<string> {
  const { input, signal, network, bytes, mostBytes = Number.POSITIVE_INFINITY } = call;
  const encoding = bytes ? 'latin1' : 'utf8';
  signal?.throwIfAborted();
  // Not execa, whose own work for each call is as long as a small git command's, ten times a card.
  const child = spawn('git', args, {
    cwd,
    env: { ...environment({ ...ALWAYS, ...call.config }, network), ...call.env },
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    // Ctrl+C is for the worker, which may be saving work through this very process.
    detached: true,
  });
  const end = (): void => void (child.pid && child.exitCode === null && !child.signalCode && process.kill(-child.pid));
  const timer = network ? setTimeout(end, NETWORK_LIMIT_MS) : undefined;
  signal?.addEventListener('abort', end);
  // If git leaves before it has read everything, it says why itself.
  const source = typeof input === 'string' ? [Buffer.from(input, encoding)] : (input as Readable);
  if (child.stdin) void pipeline(source, child.stdin).catch(() => {});
  const [stdout, stderr] = [collect(child.stdout, encoding), collect(child.stderr, 'utf8')];
  let size = 0;
  child.stdout?.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > mostBytes) child.stdout?.destroy();
  });
  try {
    const [code, killedBy] = await once(child, 'close');
    if ((code === 0 || size > mostBytes) && !call.failOn?.test(stderr())) {
      return bytes ? stdout() : stdout().replace(/\n$/, '');
    }
    signal?.throwIfAborted();
    const said =
      stderr()
        .trim()
        .slice(-2000)
        .replace(/(?<=:\/\/)[^/\s]+@/g, '') || (killedBy ? 'it took too long' : `exit code ${code}`);
    const kind = KINDS.find(([, pattern]) => pattern.test(said))?.[0] ?? 'other';
    throw new GitError(kind, `git ${args[0]} failed in ${cwd}: ${said}`);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    throw new GitError(
      'machine',
      existsSync(cwd) ? 'git was not found on PATH. Install git 2.39 or later.' : `${cwd} is gone.`,
    );
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', end);
  }
}

function collect(stream: Readable | null, encoding: BufferEncoding): () => string {
  const chunks: Buffer[] = [];
  stream?.on('data', (chunk: Buffer) => chunks.push(chunk));
  return () => Buffer.concat(chunks).toString(encoding);
}

/** The output of a command that only reads, as it comes. Leaving the loop early ends git. */
export async function* gitStream(args: string[], { gitDir, config }: GitCall): AsyncGenerator<string> {
  const env = { ...environment({ ...ALWAYS, ...config }), GIT_DIR: gitDir };
  const { execa } = await import('execa');
  const child = execa('git', args, {
    cwd: gitDir,
    env,
    extendEnv: false,
    stdin: 'ignore',
    buffer: { stdout: false },
    reject: false,
  });
  try {
    yield* child.stdout.setEncoding('utf8');
    const { failed, stderr, shortMessage } = await child;
    if (failed) throw new GitError('other', `git ${args[0]} failed in ${gitDir}: ${stderr || shortMessage}`);
  } finally {
    child.kill();
  }
}

function environment(config: Record<string, string>, network = false): NodeJS.ProcessEnv {
  const passes = (name: string): boolean =>
    !/^(GIT_|VP_BOARD_TOKEN$)/.test(name) || (network && HOW_TO_CONNECT.test(name));
  const settings = Object.entries(config);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => passes(name))),
    ...Object.fromEntries(
      settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
    PATH: hostPath(),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_TERMINAL_PROMPT: '0',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    LC_ALL: 'C',
  };
}
