export const ENGINE_TABLES = `
CREATE TABLE memory (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

-- Every run, and the daemon's one queue. runs/records.ts says what the columns mean.
CREATE TABLE runs (
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  title TEXT NOT NULL,
  status TEXT NOT NULL,
  taskKey TEXT,
  board TEXT,
  project TEXT,
  repository TEXT,
  sessionId TEXT,
  owner TEXT NOT NULL DEFAULT '',
  sandbox TEXT,
  workspace TEXT,
  branch TEXT,
  launch TEXT,
  -- Of a card's agent, so that it can fork itself.
  conversation TEXT,
  cancelRequested INTEGER NOT NULL DEFAULT 0,
  exitCode INTEGER,
  logBytes INTEGER NOT NULL DEFAULT 0,
  createdAt TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
  startedAt TEXT,
  finishedAt TEXT,

  -- It came through the queue, so the daemon writes its ending.
  queued INTEGER NOT NULL DEFAULT 0,
  orderId TEXT,
  triggerId TEXT,
  parentRunId TEXT,
  rootRunId TEXT,
  depth INTEGER NOT NULL DEFAULT 0,
  timeoutMs INTEGER,
  delivery TEXT,
  turnRunId TEXT,
  callbackSessionId TEXT,
  callbackRunId TEXT,
  callbackOf TEXT,
  -- The owner id of a command that waits for its result.
  waiter TEXT,
  -- How far its message has got; how often it was sent before; and how often that was because of a crash.
  stage TEXT,
  repeats INTEGER NOT NULL DEFAULT 0,
  replays INTEGER NOT NULL DEFAULT 0,
  -- It has ended, and the daemon has yet to follow that up.
  owed INTEGER NOT NULL DEFAULT 0,
  waiting TEXT,
  detail TEXT
) STRICT;
CREATE INDEX runs_live ON runs (owner) WHERE status = 'running';
CREATE INDEX runs_queued ON runs (kind) WHERE status = 'queued';
CREATE INDEX runs_unfinished ON runs (queued) WHERE finishedAt IS NULL;
CREATE INDEX runs_owed ON runs (finishedAt) WHERE owed;
CREATE INDEX runs_by_waiter ON runs (waiter) WHERE waiter NOT NULL;
CREATE UNIQUE INDEX runs_by_order ON runs (orderId) WHERE orderId NOT NULL;
CREATE INDEX runs_by_session ON runs (sessionId) WHERE sessionId NOT NULL;
CREATE INDEX runs_by_trigger ON runs (triggerId) WHERE triggerId NOT NULL;
CREATE INDEX runs_by_parent ON runs (parentRunId) WHERE parentRunId NOT NULL;
CREATE INDEX runs_by_root ON runs (rootRunId) WHERE rootRunId NOT NULL;

-- What a queued run was given, and what came of it. It is apart so that the rows of runs stay small.
CREATE TABLE messages (
  runId TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
  spec TEXT NOT NULL,
  work TEXT,
  message TEXT NOT NULL,
  result TEXT
) STRICT;

CREATE TABLE sessions (
  id TEXT NOT NULL UNIQUE,
  title TEXT NOT NULL,
  board TEXT NOT NULL,
  project TEXT NOT NULL,
  repository TEXT NOT NULL,
  agent TEXT NOT NULL,
  model TEXT,
  reasoningEffort TEXT,
  visible INTEGER NOT NULL,
  branch TEXT,
  base TEXT,
  startsFrom TEXT,
  workspace TEXT,
  launch TEXT NOT NULL,
  nativeId TEXT,
  backend TEXT,
  forkOf TEXT,
  forkPoint TEXT,
  -- Its worktree may hold a turn's work that is not on its branch yet.
  unsaved INTEGER NOT NULL DEFAULT 0,
  createdAt TEXT NOT NULL,
  updatedAt TEXT NOT NULL
) STRICT;
CREATE INDEX sessions_recent ON sessions (updatedAt);
CREATE INDEX sessions_unsaved ON sessions (id) WHERE unsaved;

-- The journal: one row for each claim whose ending has not reached the board in full.
CREATE TABLE attempts (id TEXT PRIMARY KEY, seat TEXT NOT NULL, entry TEXT NOT NULL) STRICT;
`;
