// Columns are named as the board API names its fields. Times are ISO 8601 in UTC, and lists are JSON.
const OFFER_NEW_ROW = `
  INSERT INTO offers
  SELECT new.projectId, new.queue, value, coalesce(new.readinessScore, 0), new.wave, new.taskNumber
  FROM json_each(new.labelKeys) WHERE new.queue NOT NULL;`;
const WITHDRAW_OLD_ROW = `
  DELETE FROM offers
  WHERE projectId = old.projectId AND queue = old.queue AND labelKey IN (SELECT value FROM json_each(old.labelKeys))
    AND readiness = coalesce(old.readinessScore, 0) AND wave = old.wave AND taskNumber = old.taskNumber;`;
const OF_TASK = 'TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE';

export const BOARD_TABLES = `
CREATE TABLE projects (
  id TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE, title TEXT NOT NULL, summary TEXT NOT NULL DEFAULT '',
  repositoryLocalPath TEXT, lastTaskNumber INTEGER NOT NULL DEFAULT 0, pausedAt TEXT, pauseReason TEXT,
  requiredApprovals INTEGER NOT NULL DEFAULT 1, maxReviewRounds INTEGER NOT NULL DEFAULT 3,
  createdAt TEXT NOT NULL, updatedAt TEXT NOT NULL
) STRICT;

-- A task and its card. A task that is not on the board has no cardId and no column.
CREATE TABLE tasks (
  id TEXT PRIMARY KEY, projectId TEXT NOT NULL REFERENCES projects, taskNumber INTEGER NOT NULL,
  status TEXT NOT NULL DEFAULT 'ready', wave INTEGER NOT NULL DEFAULT 0, unfinished INTEGER NOT NULL DEFAULT 0,
  assignee TEXT, readinessScore INTEGER, readinessReason TEXT, readinessEvaluatedAt TEXT,
  repositoryLocalPath TEXT, repositoryRemoteUrl TEXT, githubIssueUrl TEXT COLLATE NOCASE, githubIssueNumber INTEGER,
  createdAt TEXT NOT NULL, updatedAt TEXT NOT NULL,

  cardId TEXT UNIQUE, "column" TEXT, cardCreatedAt TEXT, cardUpdatedAt TEXT, archivedAt TEXT,
  attempts INTEGER NOT NULL DEFAULT 0, claimedAt TEXT, claimExpiresAt TEXT,
  blockedAt TEXT, blockedReason TEXT, question TEXT, branchName TEXT, headSha TEXT, handedOverAt TEXT,
  reviewRounds INTEGER NOT NULL DEFAULT 0, approvals INTEGER NOT NULL DEFAULT 0, openReviews INTEGER NOT NULL DEFAULT 0,
  -- The names that may not review this head, or null when it needs no more reviewers.
  barred TEXT DEFAULT '[]',
  acceptStatus TEXT, acceptError TEXT, acceptHolder TEXT, acceptExpiresAt TEXT,

  labels TEXT NOT NULL DEFAULT '[]',
  -- What the card is listed under in offers.
  labelKeys TEXT NOT NULL DEFAULT '[""]',
  title TEXT NOT NULL, summary TEXT NOT NULL DEFAULT '', acceptanceCriteria TEXT NOT NULL DEFAULT '[]',
  details TEXT NOT NULL DEFAULT '',
  -- Null while the card shows the task's own.
  cardDetails TEXT, cardRepositoryLocalPath TEXT, cardRepositoryRemoteUrl TEXT,

  finished INTEGER AS (status = 'denied' OR "column" IS 'done'),
  queue TEXT AS (CASE
    WHEN status = 'denied' OR archivedAt NOT NULL OR blockedAt NOT NULL THEN NULL
    WHEN "column" = 'planned' AND assignee IS NULL AND unfinished = 0 THEN ''
    WHEN "column" = 'review' AND branchName NOT NULL THEN barred
  END),
  UNIQUE (projectId, taskNumber),
  CHECK ((cardId IS NULL) = ("column" IS NULL))
) STRICT;
CREATE INDEX tasks_by_column ON tasks (projectId, "column");
CREATE INDEX tasks_by_assignee ON tasks (projectId, assignee) WHERE assignee IS NOT NULL;
CREATE INDEX tasks_by_expiry ON tasks (claimExpiresAt) WHERE claimExpiresAt IS NOT NULL;
CREATE INDEX tasks_by_update ON tasks (projectId, updatedAt, id);
CREATE INDEX tasks_to_accept ON tasks (acceptStatus) WHERE acceptStatus IS NOT NULL;
CREATE UNIQUE INDEX tasks_by_issue ON tasks (projectId, githubIssueUrl) WHERE githubIssueUrl IS NOT NULL;

-- A request to accept is for the work that was in review when it was made.
CREATE TRIGGER accept_dropped AFTER UPDATE OF "column", branchName ON tasks
WHEN new.acceptStatus NOT NULL
  AND (new.branchName IS NOT old.branchName OR coalesce(new."column", '') NOT IN ('review', 'pr_ready'))
BEGIN
  UPDATE tasks SET acceptStatus = NULL, acceptError = NULL, acceptHolder = NULL, acceptExpiresAt = NULL WHERE id = new.id;
END;

CREATE TABLE dependencies (
  taskId ${OF_TASK}, dependsOn ${OF_TASK}, position INTEGER NOT NULL,
  PRIMARY KEY (taskId, dependsOn)
) STRICT, WITHOUT ROWID;
CREATE INDEX dependents ON dependencies (dependsOn);

-- An index of claimable cards, so that a filtered claim is a few seeks. Planned cards are in the queue ''. Cards in
-- Review are queued by the names that they bar, so that a reviewer never steps over those that it has judged.
CREATE TABLE offers (
  projectId TEXT, queue TEXT, labelKey TEXT, readiness INTEGER, wave INTEGER, taskNumber INTEGER,
  PRIMARY KEY (projectId, queue, labelKey, readiness, wave, taskNumber)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER offer_added AFTER INSERT ON tasks BEGIN ${OFFER_NEW_ROW} END;
CREATE TRIGGER offer_removed AFTER DELETE ON tasks BEGIN ${WITHDRAW_OLD_ROW} END;
CREATE TRIGGER offer_changed AFTER UPDATE ON tasks WHEN old.queue NOT NULL OR new.queue NOT NULL
BEGIN ${WITHDRAW_OLD_ROW} ${OFFER_NEW_ROW} END;

CREATE TABLE reviews (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, taskId ${OF_TASK}, reviewer TEXT NOT NULL,
  headSha TEXT, leaseExpiresAt TEXT NOT NULL, endedAt TEXT, endedReason TEXT, verdict TEXT,
  createdAt TEXT NOT NULL, updatedAt TEXT NOT NULL, feedback TEXT
) STRICT;
CREATE INDEX reviews_by_task ON reviews (taskId);
CREATE INDEX reviews_by_reviewer ON reviews (reviewer) WHERE endedAt IS NULL;
CREATE INDEX reviews_by_expiry ON reviews (leaseExpiresAt) WHERE endedAt IS NULL;

CREATE TABLE history (
  id TEXT NOT NULL, taskId ${OF_TASK}, kind TEXT NOT NULL, actor TEXT, message TEXT NOT NULL,
  createdAt TEXT NOT NULL, UNIQUE (taskId, createdAt)
) STRICT;

CREATE TABLE reports (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL, taskId ${OF_TASK}, createdAt TEXT NOT NULL,
  report TEXT NOT NULL
) STRICT;
CREATE INDEX reports_by_task ON reports (taskId);

CREATE TABLE workers (
  id TEXT PRIMARY KEY, projectId TEXT NOT NULL REFERENCES projects, name TEXT NOT NULL,
  agent TEXT NOT NULL, machine TEXT NOT NULL, instance TEXT, mode TEXT NOT NULL DEFAULT 'implement', runId TEXT,
  status TEXT NOT NULL DEFAULT 'idle', statusReason TEXT, taskId TEXT, step TEXT, taskStartedAt TEXT,
  startedAt TEXT NOT NULL, lastSeenAt TEXT NOT NULL, stopRequestedAt TEXT,
  UNIQUE (projectId, name)
) STRICT;
`;
