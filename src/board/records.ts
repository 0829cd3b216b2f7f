export const COLUMNS = ['ready', 'planned', 'in_progress', 'review', 'pr_ready', 'done'] as const;

export type Column = (typeof COLUMNS)[number];

export const COLUMN_NAMES: Record<Column, string> = {
  ready: 'Ready',
  planned: 'Planned',
  in_progress: 'In Progress',
  review: 'Review',
  pr_ready: 'PR Ready',
  done: 'Done',
};

/** Takes `in_progress`, `In Progress`, `in-progress` and the like. */
export function findColumn(text: string): Column | undefined {
  const letters = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
  return COLUMNS.find((name) => letters(name) === letters(text));
}

/** What a worker does with the cards that it claims. */
export type Mode = 'implement' | 'review';

export interface ReviewLimits {
  /** 1 to 5. */
  requiredApprovals: number;
  /** 1 to 10. */
  maxReviewRounds: number;
}

export interface Project extends Partial<ReviewLimits> {
  id: string;
  key: string;
  title: string;
  /** On the embedded board, the repository that the project was made for. */
  repositoryLocalPath?: string;
}

export interface Task {
  id: string;
  key: string;
  projectId: string;
  taskNumber: number;
  title: string;
  status: 'idea' | 'refining' | 'ready' | 'denied';
  summary: string;
  details: string;
  labels: string[];
  acceptanceCriteria: string[];
  /** Task ids. */
  dependsOn: string[];
  /** The unfinished ones among `dependsOn`. */
  blockedBy: string[];
  assignee?: string;
  repositoryLocalPath?: string;
  repositoryRemoteUrl?: string;
  githubIssueUrl?: string;
  githubIssueNumber?: number;
  readinessScore?: number;
  readinessReason?: string;
}

export interface Card {
  id: string;
  key: string;
  /** The task's id. */
  ideaId: string;
  title: string;
  column: Column;
  labels: string[];
  blockedBy: string[];
  attempts: number;
  assignee?: string;
  claimedAt?: string;
  claimExpiresAt?: string;
  branchName?: string;
  headSha?: string;
  handedOverAt?: string;
  blockedReason?: string;
  /** Read it with `openQuestion`, which also works on a board without questions. */
  question?: string;
  /** How often reviewers have sent the card back. */
  reviewRounds?: number;
  /** In listings, for a card in Review. */
  reviewState?: Pick<ReviewState, 'approvals' | 'requiredApprovals' | 'openReviews'>;
  /** A person has asked for the work to be accepted, which a worker carries out. */
  accept?: { status: 'pending' | 'running' | 'failed'; error?: string };
  repositoryLocalPath?: string;
  readinessScore?: number;
  updatedAt: string;
}

export interface Worker {
  id: string;
  name: string;
  agent: string;
  machine: string;
  instance?: string;
  mode?: Mode;
  status: 'idle' | 'working' | 'paused' | 'offline';
  statusReason?: string;
  taskKey?: string;
  taskTitle?: string;
  step?: 'preparing_workspace' | 'agent_running' | 'verifying' | 'handing_over';
  taskStartedAt?: string;
  stopRequestedAt?: string;
  lastSeenAt: string;
}

export interface Automation {
  paused: boolean;
  pausedAt?: string;
  reason?: string;
}

export interface Commit {
  sha: string;
  subject: string;
}

/** What one attempt did. */
export interface Report {
  outcome: 'done' | 'failed' | 'timed_out' | 'cancelled' | 'usage_limit' | 'needs_input';
  kind?: Mode;
  verdict?: Verdict;
  feedback?: string;
  summary: string;
  commits: Commit[];
  branchName?: string;
  verifyCommand?: string;
  verifyExitCode?: number;
  verifyOutput?: string;
  durationSeconds?: number;
  failureReason?: string;
  startedAt?: string;
  finishedAt?: string;
  agent?: string;
  workerName?: string;
}

export interface StoredReport extends Report {
  id: string;
  createdAt: string;
}

export interface HistoryEvent {
  id: string;
  /**
   * `claimed`, `handed_over`, `failed`, `blocked`, `released`, `expired`, `claim_ended`, `unblocked`, `cancelled`,
   * `question`, `answer`, `feedback`, `review_started`, `approved`, `rework_requested`, `review_ended`, or a newer one.
   */
  kind: string;
  actor?: string;
  message: string;
  createdAt: string;
}

export type Verdict = 'approve' | 'rework' | 'needs_input' | 'failed' | 'released';

/** One reviewer's claim on a handed-over commit. */
export interface Review {
  id: string;
  /** The task's id. */
  ideaId: string;
  taskKey: string;
  reviewer: string;
  headSha?: string;
  leaseExpiresAt: string;
  open: boolean;
  verdict?: Verdict;
  feedback?: string;
  endedAt?: string;
  /** Why it ended without a verdict. */
  endedReason?: string;
  createdAt: string;
}

export interface ReviewState extends ReviewLimits {
  taskId: string;
  taskKey: string;
  column: Column;
  headSha?: string;
  /** Of this head. */
  approvals: number;
  approvedBy: string[];
  openReviews: number;
  reviewRounds: number;
  /** Of every head, newest first. */
  items: Review[];
}
