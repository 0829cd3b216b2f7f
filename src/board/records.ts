export const COLUMNS = ['ready', 'planned', 'in_progress', 'review', 'pr_ready', 'done'] as const;

export type Column = (typeof COLUMNS)[number];

export interface Project {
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
  blockedReason?: string;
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
  reason?: string;
}

export interface Commit {
  sha: string;
  subject: string;
}

/** What one attempt did. */
export interface Report {
  outcome: 'done' | 'failed' | 'timed_out' | 'cancelled' | 'usage_limit';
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
  /** `claimed`, `handed_over`, `failed`, `blocked`, `released`, `expired`, `claim_ended`, `unblocked`, `cancelled`, or a newer one. */
  kind: string;
  actor?: string;
  message: string;
  createdAt: string;
}
