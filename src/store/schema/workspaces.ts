const noteOf = (row: string): string =>
  `REPLACE INTO changes (kind, projectId, taskKey, worker) VALUES ('runners', ${row}.projectId, '', '');`;

export const WORKSPACE_TABLES = `
-- This machine's registered checkouts.
CREATE TABLE workspaces (
  name TEXT PRIMARY KEY, path TEXT NOT NULL UNIQUE, board TEXT NOT NULL, project TEXT NOT NULL, usualBranch TEXT NOT NULL
) STRICT;

-- The board's side: work on its way between checkouts. A patch is kept in parts, in base64.
CREATE TABLE handoffs (
  id TEXT PRIMARY KEY, projectId TEXT NOT NULL, branch TEXT NOT NULL, head TEXT NOT NULL, tree TEXT NOT NULL,
  files INTEGER NOT NULL, machine TEXT NOT NULL, bytes INTEGER NOT NULL, sha256 TEXT NOT NULL,
  createdAt TEXT NOT NULL, storedAt TEXT, receivedAt TEXT, receivedBy TEXT
) STRICT;
CREATE TABLE handoff_parts (
  handoffId TEXT NOT NULL REFERENCES handoffs (id) ON DELETE CASCADE, number INTEGER NOT NULL, data TEXT NOT NULL,
  PRIMARY KEY (handoffId, number)
) STRICT;
CREATE TRIGGER handoff_changed AFTER UPDATE OF storedAt, receivedAt ON handoffs BEGIN ${noteOf('new')} END;
CREATE TRIGGER handoff_removed AFTER DELETE ON handoffs BEGIN ${noteOf('old')} END;
`;
