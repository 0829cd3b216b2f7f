import type { Readable, Writable } from 'node:stream';
import type { Mount, SandboxKind } from '../config/config.ts';
import { UserError } from '../errors.ts';

/** Where a confined run sees its workspace. */
export const WORKSPACE = '/workspace';

/** Where a run finds a mount's socket when no socket works through a mount. */
export const RELAYED_SOCKET = '/dev/shm/vp.sock';

/** A folder in which the owner listens on the socket of this name. */
export interface SocketMount extends Mount {
  socket: string;
}

export interface Sandbox {
  readonly kind: SandboxKind;
  /** For people: `bubblewrap`, or `podman with image vibepod/claude:latest`. */
  readonly description: string;
  /** Changes when what was built in the sandbox may no longer fit it: with its image, or its interpreters. */
  identity(): string;
  /** Where a run finds a mount: at its target, or at its source when nothing confines the run. */
  pathOf(mount: Mount): string;
  socketOf(mount: SocketMount): string;
  /** How a run can start Node, whether or not its project uses it. */
  node(): NodeForRuns;
  /** Whether a run with these mounts could start the program. */
  has(program: string, mounts: Mount[]): Promise<boolean>;
  /** Resolves once the command is running. Rejects with a SandboxError when the machine cannot start it. */
  start(launch: Launch): Promise<Confined>;
  /** Runs the command on this process's terminal, and resolves when it has ended. */
  interact(launch: Launch): Promise<Exit>;
}

export interface NodeForRuns {
  /** The first whose program exists is the one to use. */
  commands: string[][];
  mounts: Mount[];
}

export interface Launch {
  /** Unique to this start; names its container. */
  id: string;
  /** The owner that the run dies with; labels its container. */
  owner: string;
  command: string[];
  /** Added to the sandbox's own few variables. Values may be secret, so they never enter an argument list. */
  env: Record<string, string>;
  /** The host folder that becomes the working directory, writable. */
  workspace: string;
  /** Applied after the workspace, parents before children. */
  mounts: Mount[];
  /** A host folder to be the run's home, in place of an empty one. Unconfined runs keep the user's. */
  home?: string;
  /** No network, whatever is configured. */
  offline?: boolean;
  /** Ports on this machine's loopback to open, besides the configured ones. The run finds them on its own 127.0.0.1. */
  hostPorts?: number[];
}

export interface Confined {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Sends SIGTERM to the command, which may clean up. */
  terminate(): void;
  /** Kills every process of the run. */
  kill(): void;
  /** Resolves, and never rejects, once every process of the run is dead and its container removed. */
  readonly exited: Promise<Exit>;
}

export interface Exit {
  /** As a shell gives it: 128 + N after signal N. */
  code: number;
  signal?: NodeJS.Signals;
}

/** The machine could not start a run: a missing engine or image, or a bad mount. Never the card's fault. */
export class SandboxError extends UserError {}
