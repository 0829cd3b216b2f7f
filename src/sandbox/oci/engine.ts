import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Config } from '../../config/config.ts';
import { hostPath } from '../../config/host-path.ts';
import { messageOf } from '../../errors.ts';
import { hostEnvironment } from '../host-environment.ts';
import { findProgram } from '../programs.ts';

export type EngineKind = 'docker' | 'podman';

/** The command-line client of Docker or Podman. It runs in this process's environment, never in a run's. */
export interface Engine {
  kind: EngineKind;
  program: string;
  env: Record<string, string>;
}

export interface Answer {
  ok: boolean;
  stdout: string;
  stderr: string;
}

const USUAL_PLACES = '/usr/local/bin:/usr/bin:/opt/homebrew/bin:/opt/podman/bin';
const ANSWER_MS = 60_000;
const KEPT_CHARACTERS = 1_000_000;

export function findEngine(kind: EngineKind, config: Config, given?: string): Engine | undefined {
  const path = hostPath(given);
  const program = findProgram(kind, `${path}:${USUAL_PLACES}`);
  // Podman finds its helpers on PATH, some of them in sbin, which cron leaves out.
  return program ? { kind, program, env: { ...hostEnvironment(config), PATH: `${path}:/usr/sbin:/sbin` } } : undefined;
}

/** Runs the client and keeps the end of its output. Only a `slow` command, a pull or a build, has no time limit. */
export async function ask(
  { program, env }: Engine,
  args: string[],
  { signal, slow }: { signal?: AbortSignal; slow?: boolean } = {},
): Promise<Answer> {
  const child = spawn(program, args, { env, signal, cwd: '/', detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] = (output[name] + text).slice(-KEPT_CHARACTERS);
    });
  }
  const giveUp = (): void => {
    output.stderr += `No answer in ${ANSWER_MS / 1000} s.`;
    child.kill('SIGKILL');
  };
  const timer = slow ? undefined : setTimeout(giveUp, ANSWER_MS);
  try {
    const [code] = await once(child, 'close');
    return { ok: code === 0, ...output };
  } catch (error) {
    signal?.throwIfAborted();
    return { ok: false, stdout: '', stderr: messageOf(error) };
  } finally {
    clearTimeout(timer);
  }
}

/** The arguments that remove a container at once, whatever state it is in. */
export function removal({ kind }: Engine): string[] {
  return ['rm', '--force', '--volumes', ...(kind === 'podman' ? ['--time=0', '--ignore'] : [])];
}
