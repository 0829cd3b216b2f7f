import { UserError } from '../errors.ts';
import type {
  Automation,
  Card,
  Column,
  HistoryEvent,
  Mode,
  Project,
  Report,
  Review,
  ReviewLimits,
  ReviewState,
  StoredReport,
  Task,
  Verdict,
  Worker,
} from './records.ts';
import type { Http } from './remote/http.ts';

/**
 * A kanban board, remote or embedded, with the rules of the vibepod-board API.
 * Each method is one try: it rejects with a BoardError, and the caller decides whether to repeat it.
 * `project` and `task` are references: an id or a key.
 */
export interface Board {
  /** The board's URL, or `embedded`. */
  readonly id: string;

  /** What this board has beyond the core. A remote board is asked once. */
  features(): Promise<Features>;
  projects(): Promise<Project[]>;

  register(request: Registration): Promise<{ worker: Worker; heartbeatSeconds: number }>;
  heartbeat(workerId: string, beat: Heartbeat): Promise<{ instructions: Instruction[]; heartbeatSeconds: number }>;
  /** Releases every claim and review under the worker's name. Signing off twice is not an error. */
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

  /** Ends the caller's review. This and the next three are `invalid` on a board without reviews. */
  submitReview(task: string, request: Judgement): Promise<ReviewState>;
  reviews(task: string): Promise<ReviewState>;
  /** The open reviews under a name. Claiming one's task in review mode renews it. */
  heldReviews(project: string, reviewer: string): Promise<Review[]>;
  setReviewLimits(project: string, limits: Partial<ReviewLimits>): Promise<void>;

  /** Unblocks a card that asked a question. A board without questions gets both in the task's details. */
  answer(task: string, answer: string): Promise<Card>;
  /** Sends a card in Review or PR Ready back to Planned. A board without rework gets the feedback in the details. */
  rework(task: string, feedback: string): Promise<Card>;

  task(task: string): Promise<Task>;
  tasks(project: string, filter?: { assignee?: string }): Promise<Task[]>;
  card(task: string): Promise<Card>;
  /** In work order. */
  cards(project: string, filter?: { column?: Column }): Promise<Card[]>;
  /** Creates a task with its card. */
  add(project: string, fields: TaskFields & { title: string }, column: Column): Promise<Task>;
  /** Finishes an `add` that was cut short, on a board where that takes several writes. */
  place?(task: Task, readiness: TaskFields['readiness'], column: Column): Promise<Task>;
  edit(task: string, fields: TaskFields): Promise<Task>;
  move(task: string, column: Column): Promise<Card>;

  workers(project: string): Promise<{ workers: Worker[]; automation: Automation }>;
  pause(project: string, reason?: string): Promise<Automation>;
  resume(project: string): Promise<Automation>;
  stopWorker(workerId: string): Promise<Worker>;
  /** Ends the card's claim or, if it has none, its open reviews. */
  cancel(task: string, reason?: string): Promise<Card>;

  readonly accepts: Accepts;
  /** On a remote board. Each of its methods needs its extension. */
  readonly served?: Served;

  /** Abandons requests in flight. */
  close(): Promise<void>;
}

/** A worker's side of the requests to accept a card. */
export interface Accepts {
  /** Those that wait for a worker, and those that this name has taken. A board without them has none. */
  open(project: string, name: string): Promise<Card[]>;
  /** Heartbeats keep it. Taking one's own again is harmless. */
  take(task: string, name: string): Promise<Card>;
  end(task: string, result: AcceptResult): Promise<void>;
}

export interface Served {
  /** For the extensions that have a client of their own. */
  readonly http: Http;
  /** Tells the changes that concern a worker, from `onOpen` on. Resolves or rejects when the stream ends. */
  follow(
    project: string,
    follower: { worker?: string; onOpen(): void; onChange(change: Change): void; signal: AbortSignal },
  ): Promise<void>;
  /** Pieces count from 1. Sending one again is harmless. */
  uploadTranscript(
    task: string,
    piece: Record<'id' | 'kind' | 'title' | 'status' | 'startedAt' | 'text', string> & { sequence: number },
  ): Promise<void>;
  uploadDiff(task: string, diff: { headSha: string; text: string; truncated: boolean }): Promise<void>;
}

export interface Features {
  /** Questions, answers and rework. */
  questions: boolean;
  reviews: boolean;
  /** Our own additions to the API, on a board that `vp board serve` serves. */
  extensions?: Extension[];
}

export const EXTENSIONS = ['events', 'artifacts', 'accepts', 'inbox', 'runners', 'handoffs'] as const;

export type Extension = (typeof EXTENSIONS)[number];

/** What an event of the stream says has changed. With no `taskKey` and no `worker`, it may be any. */
export interface Change {
  kind: 'cards' | 'workers' | 'controls' | 'transcript' | 'inbox' | 'runners';
  taskKey?: string;
  /** With `controls`: the name of the only worker that it concerns. */
  worker?: string;
  /** With `runners`: the run whose transcript grew, when nothing else changed. */
  run?: string;
  /** With `cards`: the work that a worker could now take. */
  offers?: (Mode | 'accept')[];
}

export interface Registration {
  project: string;
  name: string;
  agent: string;
  machine: string;
  instance?: string;
  /** `review` is `invalid` on a board without reviews. */
  mode?: Mode;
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
  /** `review` takes a card in Review and leaves it there. It is `invalid` on a board without reviews. */
  mode?: Mode;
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
  /** In review mode. A peek has it only for a review that the caller already holds. */
  review?: Review;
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
  /** `needs_input` asks the note as a question. A board without questions records it as `blocked`. */
  outcome: 'failed' | 'blocked' | 'released' | 'needs_input';
  note?: string;
  maxAttempts?: number;
}

export interface Judgement {
  assignee: string;
  verdict: Verdict;
  /** The review's own. `approve` and `rework` need it. */
  headSha?: string;
  /** `rework` and `needs_input` need it. */
  note?: string;
}

/** How an accept ends when the card does not reach Done. `released` leaves it for another worker. */
export interface AcceptResult {
  assignee: string;
  outcome: 'failed' | 'released';
  error?: string;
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
