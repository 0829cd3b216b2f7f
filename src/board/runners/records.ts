// What a board knows of the machines whose daemons take a person's orders. The page imports this too.

export const HEARTBEAT_SECONDS = 15;

export const RUN_STATUSES = [
  'queued',
  'running',
  'waiting',
  'completed',
  'failed',
  'cancelled',
  'needs-input',
] as const;
export const WORKSPACE_ACTIONS = ['show', 'stash', 'commit', 'reset', 'handoff', 'receive'] as const;

export interface Machine {
  id: string;
  /** No two of a project share one. */
  name: string;
  /** `asleep` is the board's own machine with no daemon, which an order starts. */
  status: 'online' | 'asleep' | 'offline';
  agents: string[];
  workspaces: Checkout[];
  /** The visible ones. */
  sessions: { id: string; agent: string; title: string }[];
  lastSeenAt: string;
}

export interface Checkout {
  name: string;
  path: string;
  busy: boolean;
  branch?: string;
  /** How many files have uncommitted changes. */
  changed?: number;
  /** A digest of the name of each branch there with commits that no remote has. */
  unpushed?: string[];
  /** Why its state could not be read. */
  problem?: string;
}

export interface MachineRun {
  id: string;
  projectId: string;
  /** Absent while the run waits for any machine to have room. */
  machine?: string;
  machineId?: string;
  /** Its id on that machine, as `vp task` shows it. */
  runId?: string;
  sessionId?: string;
  agent: string;
  prompt: string;
  status: (typeof RUN_STATUSES)[number];
  /** Why it is still queued, or how it ended. */
  detail?: string;
  branch?: string;
  workspace?: string;
  /** Absent unless it was ordered through the board. */
  orderedBy?: string;
  createdAt: string;
  startedAt?: string;
  finishedAt?: string;
  cancelRequestedAt?: string;
}

export interface WorkspaceAction {
  id: string;
  projectId: string;
  machine: string;
  workspace: string;
  action: (typeof WORKSPACE_ACTIONS)[number];
  status: 'waiting' | 'taken' | 'done' | 'failed';
  text?: string;
  orderedBy: string;
  createdAt: string;
}

export function isLive({ status }: { status: string }): boolean {
  return status === 'queued' || status === 'running' || status === 'waiting';
}

export function isPending({ status }: Pick<WorkspaceAction, 'status'>): boolean {
  return status === 'waiting' || status === 'taken';
}

/** Whoever gives an order names it, so that giving it again after a lost reply adds nothing. */
export function newOrderId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}
