const noteChange = (row: 'new' | 'old'): string => `REPLACE INTO changes (kind, projectId, taskKey, worker)
  SELECT 'inbox', id, '', '' FROM projects WHERE key = ${row}.project AND ${row}.board = 'embedded';`;

export const REQUEST_TABLES = `
-- Questions, permission requests and notices. One is open until closedAt.
CREATE TABLE requests (
  id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, status TEXT NOT NULL,
  board TEXT NOT NULL, project TEXT NOT NULL, repository TEXT NOT NULL,
  taskKey TEXT, runId TEXT, sessionId TEXT, owner TEXT, machine TEXT, filedBy TEXT, told TEXT, dedupeKey TEXT,
  createdAt TEXT NOT NULL, expiresAt TEXT, aliveUntil TEXT, closedAt TEXT, closedBy TEXT, lasting TEXT,
  tool TEXT, choices TEXT NOT NULL, text TEXT NOT NULL, pattern TEXT, answer TEXT
) STRICT;
CREATE INDEX requests_by_closing ON requests (closedAt, status, board, project);
CREATE INDEX requests_by_token ON requests (filedBy, project, closedAt) WHERE filedBy NOT NULL;
CREATE INDEX requests_by_task ON requests (taskKey) WHERE taskKey NOT NULL;
CREATE UNIQUE INDEX requests_once ON requests (dedupeKey, board, project) WHERE dedupeKey NOT NULL;
CREATE INDEX tasks_with_question ON tasks (blockedAt) WHERE question NOT NULL;

CREATE TABLE permission_rules (
  id TEXT NOT NULL UNIQUE, board TEXT NOT NULL, project TEXT NOT NULL, tool TEXT NOT NULL, pattern TEXT NOT NULL,
  wildcard INTEGER NOT NULL, createdBy TEXT NOT NULL, createdAt TEXT NOT NULL,
  UNIQUE (board, project, tool, pattern, wildcard)
) STRICT;

CREATE TRIGGER request_filed AFTER INSERT ON requests BEGIN ${noteChange('new')} END;
-- A renewal is news only when it brings back a request whose machine had fallen silent.
CREATE TRIGGER request_changed AFTER UPDATE OF status, aliveUntil ON requests
WHEN old.status != new.status OR old.aliveUntil < strftime('%Y-%m-%dT%H:%M:%fZ')
BEGIN ${noteChange('new')} END;
CREATE TRIGGER rule_added AFTER INSERT ON permission_rules BEGIN ${noteChange('new')} END;
CREATE TRIGGER rule_removed AFTER DELETE ON permission_rules BEGIN ${noteChange('old')} END;
CREATE TRIGGER question_changed AFTER UPDATE OF question, archivedAt ON tasks WHEN coalesce(old.question, new.question) NOT NULL
BEGIN REPLACE INTO changes (kind, projectId, taskKey, worker) VALUES ('inbox', new.projectId, '', ''); END;
CREATE TRIGGER question_deleted AFTER DELETE ON tasks WHEN old.question NOT NULL
BEGIN REPLACE INTO changes (kind, projectId, taskKey, worker) VALUES ('inbox', old.projectId, '', ''); END;
`;
