import { UserError } from '../errors.ts';
import type { Automation, Card, Column, HistoryEvent, Project, Report, StoredReport, Task, Worker } from './records.ts';

/**
 * A kanban board, remote or embedded, with the rules of the vibepod-board API.
 * Each method is one try: it rejects with a BoardError, and the caller decides whether to repeat it.
 * `project` and `task` are references: an id or a key.
 */
export interface Board {
  /** The board's URL, or `embedded`. */
  readonly id: string;

  projects(): Promise<Project[]>;

  register(request: Registration): Promise<{ worker: Worker; heartbeatSeconds: number }>;
  heartbeat(workerId: string, beat: Heartbeat): Promise<{ instructions: Instruction[]; heartbeatSeconds: number }>;
  /** Releases every claim under the worker's name. Signing off twice is not an error. */
  signOff(workerId: string): Promise<void>;

  claim(request: ClaimRequest): Promise<ClaimReply>;
  /** What `claim` would answer, changing nothing. */
  peek(request: ClaimRequest): Promise<ClaimReply>;
  handOver(task: string, request: HandOver): Promise<Card>;
  release(task: string, request: Release): Promise<Card>;
  /** Cleans and clamps the report to what the board accepts. */
  addReport(task: string, report: Report): Promise<StoredReport>;
  /** Newest first. */
  reports(task: string, limit?: number): Promise<StoredReport[]>;
  /** Newest first. */
  history(task: string): Promise<HistoryEvent[]>;

  task(task: string): Promise<Task>;
  tasks(project: string, filter?: { assignee?: string }): Promise<Task[]>;
  card(task: string): Promise<Card>;
  /** In work order. */
  cards(project: string, filter?: { column?: Column }): Promise<Card[]>;
  /** Creates a task with its card. */
  add(project: string, fields: TaskFields & { title: string }, column: Column): Promise<Task>;
  edit(task: string, fields: TaskFields): Promise<Task>;
  move(task: string, column: Column): Promise<Card>;

  workers(project: string): Promise<{ workers: Worker[]; automation: Automation }>;
  pause(project: string, reason?: string): Promise<Automation>;
  resume(project: string): Promise<Automation>;
  stopWorker(workerId: string): Promise<Worker>;
  cancel(task: string, reason?: string): Promise<Card>;

  /** Abandons requests in flight. */
  close(): Promise<void>;
}

export interface Registration {
  project: string;
  name: string;
  agent: string;
  machine: string;
  instance?: string;
  /** Take over a name that is still online. */
  replace?: boolean;
}

export interface Heartbeat {
  status: 'idle' | 'working' | 'paused';
  statusReason?: string;
  task?: string;
  step?: Worker['step'];
  leaseSeconds?: number;
}

export type Instruction =
  { type: 'pause' | 'stop'; reason: string } | { type: 'cancel'; reason: string; taskId: string; taskKey?: string };

export interface ClaimRequest {
  project: string;
  assignee: string;
  task?: string;
  labels?: string[];
  minReadiness?: number;
  /** At most 50. */
  exclude?: string[];
  leaseSeconds?: number;
}

export interface Claim {
  task: Task;
  card: Card;
}

export type ClaimReply = ({ claimed: true } & Claim) | { claimed: false; paused?: boolean; reason: string };

export interface HandOver {
  assignee: string;
  branchName: string;
  headSha?: string;
  note?: string;
}

export interface Release {
  assignee: string;
  outcome: 'failed' | 'blocked' | 'released';
  note?: string;
  maxAttempts?: number;
}

/** Lists are replaced whole, and an empty string clears a field. */
export interface TaskFields {
  title?: string;
  details?: string;
  labels?: string[];
  acceptanceCriteria?: string[];
  dependsOn?: string[];
  readiness?: { score: number; reason: string };
  repositoryLocalPath?: string;
  repositoryRemoteUrl?: string;
  githubIssueUrl?: string;
}

/** `unavailable` is the one kind worth repeating, and the one after which the write may or may not have happened. */
export type BoardErrorKind = 'invalid' | 'unauthorized' | 'forbidden' | 'not-found' | 'conflict' | 'unavailable';

export class BoardError extends UserError {
  readonly kind: BoardErrorKind;
  /** How long the board asked us to wait. */
  readonly retryAfterMs: number | undefined;

  constructor(kind: BoardErrorKind, message: string, retryAfterMs?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

export function isBoardError(error: unknown, ...kinds: BoardErrorKind[]): error is BoardError {
  return error instanceof BoardError && kinds.includes(error.kind);
}
