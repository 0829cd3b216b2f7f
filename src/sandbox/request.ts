import type { Config, Mount } from '../config/config.ts';
import type { Paths } from '../config/paths.ts';
import type { Store } from '../store/store.ts';
import { type Sandbox, SandboxError } from './sandbox.ts';
import type { ShellSettings } from './toolchains/shell-settings.ts';

export interface SandboxRequest {
  config: Config;
  paths: Paths;
  store: Store;
  /** The user's checkout. */
  repositoryRoot: string | undefined;
  agent: { name: string; program: string; defaultImage: string | undefined; shared: { mounts: Mount[] } };
  /** False ignores the repository's overlay. */
  overlay: boolean;
  /** Pulls, builds and remembers nothing. */
  dryRun?: boolean;
  signal?: AbortSignal;
  onNotice(text: string): void;
}

export interface Setting {
  shell: ShellSettings;
  /** The folder of the overlay that applies. */
  overlay: string | undefined;
  /** What this kind returned the last time, under the same config and PATH. It spares the slow checks. */
  proof: unknown;
}

export interface Opened {
  sandbox: Sandbox;
  proof: unknown;
}

/** A relative path names a file of the workspace, which does not exist yet. */
export function isInWorkspace(program: string): boolean {
  return program.includes('/') && !program.startsWith('/');
}

export function notOnPath({ name, program }: SandboxRequest['agent']): SandboxError {
  return new SandboxError(
    `The program "${program}" of agent ${name} was not found on this machine. Install it, or set agents.${name}.command.`,
  );
}
