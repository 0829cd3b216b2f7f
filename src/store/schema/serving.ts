// What `vp board serve` keeps beside the board.
export const note = (kind: string, projectId: string, { taskKey = "''", worker = "''", from = '' } = {}): string =>
  `REPLACE INTO changes (kind, projectId, taskKey, worker) SELECT '${kind}', ${projectId}, ${taskKey}, ${worker} ${from};`;
const noteOfTask = (kind: string, taskId: string, worker?: string): string =>
  note(kind, 'p.id', {
    taskKey: `p.key || '-' || t.taskNumber`,
    worker,
    from: `FROM tasks t JOIN projects p ON p.id = t.projectId WHERE t.id = ${taskId}`,
  });
export const differ = (...names: string[]): string =>
  names.map((name) => `old.${name} IS NOT new.${name}`).join(' OR ');

export const SERVING_TABLES = `
CREATE TABLE tokens (
  id TEXT PRIMARY KEY, name TEXT NOT NULL, hash TEXT NOT NULL UNIQUE, projectIds TEXT NOT NULL,
  person INTEGER NOT NULL, createdAt TEXT NOT NULL, lastUsedAt TEXT, revokedAt TEXT
) STRICT;

-- Transcripts and diffs, whose text is in files. One with a runId is that run of this store; the others were uploaded.
-- A deleted task's stay until they expire, since their files go with them.
CREATE TABLE artifacts (
  id TEXT PRIMARY KEY, taskId TEXT NOT NULL, name TEXT NOT NULL, runId TEXT REFERENCES runs (id) ON DELETE CASCADE,
  kind TEXT NOT NULL, title TEXT NOT NULL, status TEXT NOT NULL, sequence INTEGER NOT NULL DEFAULT 0,
  bytes INTEGER NOT NULL DEFAULT 0, startedAt TEXT NOT NULL, updatedAt TEXT NOT NULL,
  UNIQUE (taskId, name)
) STRICT;
CREATE INDEX artifacts_by_run ON artifacts (runId) WHERE runId IS NOT NULL;
CREATE INDEX artifacts_live ON artifacts (status) WHERE status = 'running';
CREATE TRIGGER run_ended AFTER UPDATE OF status ON runs
BEGIN UPDATE artifacts SET status = new.status WHERE runId = new.id; END;

-- The latest change of each kind to each task and worker. Triggers write it, so that no writer in any process can forget to.
CREATE TABLE changes (
  position INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, projectId TEXT NOT NULL,
  taskKey TEXT NOT NULL, worker TEXT NOT NULL, UNIQUE (projectId, taskKey, kind, worker)
) STRICT;
CREATE TRIGGER task_changed AFTER UPDATE ON tasks
WHEN ${differ('cardUpdatedAt', 'unfinished', 'wave', 'readinessEvaluatedAt', 'barred', 'approvals', 'openReviews', 'acceptStatus')}
BEGIN ${noteOfTask('cards', 'new.id')} END;
CREATE TRIGGER task_deleted BEFORE DELETE ON tasks BEGIN ${noteOfTask('cards', 'old.id')} END;
CREATE TRIGGER held_task_deleted BEFORE DELETE ON tasks WHEN old.claimedAt NOT NULL OR old.openReviews > 0
BEGIN ${noteOfTask('controls', 'old.id')} END;
CREATE TRIGGER claim_ended AFTER UPDATE OF claimedAt ON tasks WHEN old.claimedAt NOT NULL AND new.claimedAt IS NULL
BEGIN ${noteOfTask('controls', 'new.id', 'old.assignee')} END;
CREATE TRIGGER review_ended AFTER UPDATE OF endedAt ON reviews
BEGIN ${noteOfTask('controls', 'new.taskId', 'new.reviewer')} END;
CREATE TRIGGER report_added AFTER INSERT ON reports BEGIN ${noteOfTask('cards', 'new.taskId')} END;
CREATE TRIGGER artifact_added AFTER INSERT ON artifacts BEGIN ${noteOfTask('transcript', 'new.taskId')} END;
CREATE TRIGGER artifact_changed AFTER UPDATE ON artifacts BEGIN ${noteOfTask('transcript', 'new.taskId')} END;

CREATE TRIGGER worker_added AFTER INSERT ON workers BEGIN ${note('workers', 'new.projectId')} END;
CREATE TRIGGER worker_removed AFTER DELETE ON workers
BEGIN ${note('workers', 'old.projectId')} ${note('controls', 'old.projectId', { worker: 'old.name' })} END;
CREATE TRIGGER worker_changed AFTER UPDATE ON workers
WHEN ${differ('status', 'statusReason', 'taskId', 'step', 'stopRequestedAt')}
  OR unixepoch(new.lastSeenAt) - unixepoch(old.lastSeenAt) >= 60
BEGIN ${note('workers', 'new.projectId')} END;
CREATE TRIGGER worker_stopped AFTER UPDATE OF stopRequestedAt ON workers BEGIN ${note('controls', 'new.projectId', { worker: 'new.name' })} END;

CREATE TRIGGER project_paused AFTER UPDATE OF pausedAt ON projects BEGIN ${note('controls', 'new.id')} END;
CREATE TRIGGER token_changed AFTER UPDATE OF projectIds, revokedAt ON tokens BEGIN ${note('tokens', "''")} END;
`;
