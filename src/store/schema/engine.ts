export const ENGINE_TABLES = `
CREATE TABLE memory (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE runs (
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  title TEXT NOT NULL,
  taskKey TEXT,
  board TEXT,
  project TEXT,
  repository TEXT,
  sessionId TEXT,
  owner TEXT NOT NULL,
  sandbox TEXT NOT NULL,
  workspace TEXT NOT NULL,
  status TEXT NOT NULL,
  cancelRequested INTEGER NOT NULL DEFAULT 0,
  exitCode INTEGER,
  detail TEXT,
  logBytes INTEGER NOT NULL DEFAULT 0,
  startedAt TEXT NOT NULL,
  finishedAt TEXT
) STRICT;
CREATE INDEX runs_live ON runs (owner) WHERE status = 'running';

-- The journal: one row for each claim whose ending has not reached the board in full.
CREATE TABLE attempts (id TEXT PRIMARY KEY, seat TEXT NOT NULL, entry TEXT NOT NULL) STRICT;
`;
