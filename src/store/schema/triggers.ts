export const TRIGGER_TABLES = `
CREATE TABLE triggers (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  board TEXT NOT NULL,
  project TEXT NOT NULL,
  repository TEXT NOT NULL,
  definition TEXT NOT NULL CHECK (json_valid(definition)),
  state TEXT NOT NULL DEFAULT 'active',
  reason TEXT,
  revision INTEGER NOT NULL DEFAULT 0,
  nextAt TEXT CHECK (nextAt IS strftime('%Y-%m-%dT%H:%M:%fZ', nextAt)),
  -- What the clock said when nextAt was set, by which a clock that went back is noticed.
  plannedAt TEXT NOT NULL,
  expiresAt TEXT,
  deliveries INTEGER NOT NULL DEFAULT 0,
  -- When the events of the last minute came, for the breaker.
  recentEvents TEXT NOT NULL DEFAULT '[]',
  streak INTEGER NOT NULL DEFAULT 0,
  openCard TEXT,
  waiterRunId TEXT,
  quietRunId TEXT,
  createdAt TEXT NOT NULL
) STRICT;
CREATE INDEX triggers_due ON triggers (kind, nextAt) WHERE state = 'active';
CREATE INDEX triggers_planned ON triggers (kind, plannedAt) WHERE state = 'active';

-- One row for each tick or event, written in the transaction that enqueues its run.
CREATE TABLE firings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  triggerId TEXT NOT NULL,
  cause TEXT NOT NULL,
  status TEXT NOT NULL,
  dueAt TEXT NOT NULL,
  firedAt TEXT NOT NULL,
  count INTEGER NOT NULL DEFAULT 1,
  runId TEXT,
  commandRunId TEXT,
  card TEXT,
  detail TEXT,
  -- A card that has yet to reach the board.
  outbox TEXT
) STRICT;
CREATE INDEX firings_of ON firings (triggerId, id);
CREATE INDEX firings_open ON firings (triggerId) WHERE status IN ('started', 'planning');
`;
