// Columns are named as the board API names its fields. Times are ISO 8601 in UTC, and lists are JSON.
const OFFER_NEW_ROW = `
  INSERT INTO offers
  SELECT new.projectId, value, coalesce(new.readinessScore, 0), new.wave, new.taskNumber
  FROM json_each(new.labelKeys) WHERE new.claimable;`;

export const BOARD_TABLES = `
CREATE TABLE projects (
  id TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE, title TEXT NOT NULL, repositoryLocalPath TEXT,
  lastTaskNumber INTEGER NOT NULL DEFAULT 0, pausedAt TEXT, pauseReason TEXT,
  createdAt TEXT NOT NULL, updatedAt TEXT NOT NULL
) STRICT;

-- A task and its card.
CREATE TABLE tasks (
  id TEXT PRIMARY KEY, cardId TEXT NOT NULL UNIQUE,
  projectId TEXT NOT NULL REFERENCES projects, taskNumber INTEGER NOT NULL,
  status TEXT NOT NULL DEFAULT 'ready', "column" TEXT NOT NULL,
  wave INTEGER NOT NULL DEFAULT 0, unfinished INTEGER NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0,
  assignee TEXT, claimedAt TEXT, claimExpiresAt TEXT, blockedAt TEXT, blockedReason TEXT, branchName TEXT, headSha TEXT,
  readinessScore INTEGER, readinessReason TEXT, readinessEvaluatedAt TEXT,
  repositoryLocalPath TEXT, repositoryRemoteUrl TEXT, githubIssueUrl TEXT COLLATE NOCASE, githubIssueNumber INTEGER,
  createdAt TEXT NOT NULL, updatedAt TEXT NOT NULL,
  labels TEXT NOT NULL DEFAULT '[]',
  -- The labels in lower case, and the empty label that every task has.
  labelKeys TEXT NOT NULL DEFAULT '[""]',
  title TEXT NOT NULL, summary TEXT NOT NULL DEFAULT '', acceptanceCriteria TEXT NOT NULL DEFAULT '[]',
  details TEXT NOT NULL DEFAULT '',
  claimable INTEGER AS ("column" = 'planned' AND blockedAt IS NULL AND assignee IS NULL AND unfinished = 0),
  UNIQUE (projectId, taskNumber)
) STRICT;
CREATE INDEX tasks_by_column ON tasks (projectId, "column", wave, taskNumber);
CREATE INDEX tasks_by_assignee ON tasks (projectId, assignee) WHERE assignee IS NOT NULL;
CREATE INDEX tasks_by_expiry ON tasks (claimExpiresAt) WHERE claimExpiresAt IS NOT NULL;
CREATE UNIQUE INDEX tasks_by_issue ON tasks (projectId, githubIssueUrl) WHERE githubIssueUrl IS NOT NULL;

CREATE TABLE dependencies (
  taskId TEXT NOT NULL REFERENCES tasks, dependsOn TEXT NOT NULL REFERENCES tasks, position INTEGER NOT NULL,
  PRIMARY KEY (taskId, dependsOn)
) STRICT, WITHOUT ROWID;
CREATE INDEX dependents ON dependencies (dependsOn);

-- An index of claimable tasks, with a row for each label, so that a filtered claim is a few seeks.
CREATE TABLE offers (
  projectId TEXT, label TEXT, readiness INTEGER, wave INTEGER, taskNumber INTEGER,
  PRIMARY KEY (projectId, label, readiness, wave, taskNumber)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER offer_added AFTER INSERT ON tasks BEGIN ${OFFER_NEW_ROW} END;
CREATE TRIGGER offer_changed AFTER UPDATE ON tasks WHEN old.claimable OR new.claimable BEGIN
  DELETE FROM offers
  WHERE projectId = old.projectId AND label IN (SELECT value FROM json_each(old.labelKeys))
    AND readiness = coalesce(old.readinessScore, 0) AND wave = old.wave AND taskNumber = old.taskNumber;
  ${OFFER_NEW_ROW}
END;

CREATE TABLE history (
  id TEXT NOT NULL, taskId TEXT NOT NULL REFERENCES tasks, kind TEXT NOT NULL, actor TEXT, message TEXT NOT NULL,
  createdAt TEXT NOT NULL, UNIQUE (taskId, createdAt)
) STRICT;

CREATE TABLE reports (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL, taskId TEXT NOT NULL REFERENCES tasks, createdAt TEXT NOT NULL,
  report TEXT NOT NULL
) STRICT;
CREATE INDEX reports_by_task ON reports (taskId);

CREATE TABLE workers (
  id TEXT PRIMARY KEY, projectId TEXT NOT NULL REFERENCES projects, name TEXT NOT NULL,
  agent TEXT NOT NULL, machine TEXT NOT NULL, instance TEXT,
  status TEXT NOT NULL DEFAULT 'idle', statusReason TEXT, taskId TEXT, step TEXT, taskStartedAt TEXT,
  startedAt TEXT NOT NULL, lastSeenAt TEXT NOT NULL, stopRequestedAt TEXT,
  UNIQUE (projectId, name)
) STRICT;
`;
