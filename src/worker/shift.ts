import type { Agent } from '../agents/agent.ts';
import type { Board, Claim } from '../board/board.ts';
import type { Mode, Project } from '../board/records.ts';
import type { Config } from '../config/config.ts';
import type { Paths } from '../config/paths.ts';
import { UserError } from '../errors.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Owner } from '../store/owners.ts';
import type { Store } from '../store/store.ts';
import type { Provision } from '../workspaces/provided.ts';
import type { Worktrees } from '../workspaces/worktrees.ts';
import type { Budget } from './budget.ts';
import type { WorkerEvent } from './events.ts';
import type { Destination } from './landing/destination.ts';
import type { Acceptor } from './served/accepts.ts';
import type { Uplink } from './served/uplink.ts';
import type { Team } from './team.ts';

/** All that one slot of a worker is handed for its time on a board. */
export interface Shift {
  name: string;
  /** Names the board, the project and the worker's name together. What a worker leaves to its successor is kept under it. */
  seat: string;
  team: Team;
  options: WorkOptions;
  config: Config;
  paths: Paths;
  store: Store;
  owner: Owner;
  board: Board;
  project: Project;
  agent: Agent;
  sites: Sites;
  /** Takes over while `agent` is at its usage limit. */
  fallback?: { agent: Agent; sites: Sites };
  uplink: Uplink;
  acceptor: Acceptor;
  emit(event: WorkerEvent): void;
}

export interface WorkOptions {
  mode: Mode;
  labels: string[];
  minReadiness?: number;
  task?: string;
  /** How many cards to work at once. */
  jobs: number;
  /** How many cards to claim, in all slots together. */
  max: number;
  pollMs?: number;
  branchTemplate: string;
  existing: 'continue' | 'refuse';
  keepWorktree: boolean;
  /** Put each card on its base after the hand-over. */
  land: boolean;
  timeoutMs: number;
  idleTimeoutMs?: number;
  /** These two outrank the config. */
  permissions?: Config['permissions'];
  answerWaitMs?: number;
  /** How many times a failed verify goes back to the agent within one attempt. */
  repairs: number;
  onFail: 'planned' | 'blocked';
  maxAttempts?: number;
  parallel: boolean;
  usageLimitWaitMs: number;
  leaseSeconds: number;
  provider?: string;
  /** For each card, over all its attempts. */
  budget?: Budget;
  workerBudget?: Budget;
  /** Changes when the flags or settings do. A pause that they may have caused then no longer holds. */
  fingerprint: string;
}

/** A repository, made ready to be worked in. */
export interface Site {
  root: string;
  config: Config;
  agent: Agent;
  sandbox: Sandbox;
  setup?: string;
  copies: Provision;
  /** Of the repository's settings and copied files. The agent knows its own. */
  secrets: string[];
  verify?: Check;
  worktrees: Worktrees;
  /** With `--push` or `--pr`, and in a clone. */
  destination?: Destination;
  /** It is the worker's own clone of a remote, and nobody's checkout. */
  cloned: boolean;
  /** The flags that shape its sandbox and are in no setting. */
  launch: { env: Record<string, string>; overlay: boolean; model?: string; reasoningEffort?: string };
}

export interface Check {
  command: string;
  sandbox: Sandbox;
}

export interface Sites {
  /** The repository that a card is worked in, as the flags or the card name it. */
  pathFor(claim: Claim): string | undefined;
  /** Rejects with a RepositoryRefusal when the path is at fault, and otherwise the machine is. */
  open(path: string | undefined, signal?: AbortSignal): Promise<Site>;
  /** The site of cards that name no other, if there is one. */
  usual(signal?: AbortSignal): Promise<Site | undefined>;
  /** Where the worktrees go, for the repositories opened so far. */
  folders(): string[];
  /** Makes the next `open` check everything again. */
  forget(): void;
}

/** What a request says of the mode. Boards without reviews do not know the field. */
export function modeField({ mode }: WorkOptions): { mode?: Mode } {
  return mode === 'review' ? { mode } : {};
}

export class RepositoryRefusal extends UserError {}
