// The console: what a board keeps of machines and their orders, and what a daemon keeps of the orders that it took.
import { differ, note } from './serving.ts';

const shown = (row: 'new' | 'old'): string => note('runners', `${row}.projectId`);
const toMachines = note('controls', 'new.projectId', {
  worker: 'm.id',
  from: 'FROM machines m WHERE m.projectId = new.projectId AND m.id = coalesce(new.machineId, m.id)',
});
const toReport = `WHEN new.queued AND new.kind = 'agent' BEGIN INSERT OR IGNORE INTO unreported_runs VALUES (new.id); END`;

export const RUNNER_TABLES = `
CREATE TABLE machines (
  projectId TEXT NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL, about TEXT NOT NULL, local INTEGER NOT NULL,
  signedOff INTEGER NOT NULL, lastSeenAt TEXT NOT NULL, PRIMARY KEY (projectId, id)
) STRICT;

-- One with fields was ordered through the board. One with a localRunId is that run of this store.
CREATE TABLE machine_runs (
  id TEXT PRIMARY KEY, projectId TEXT NOT NULL, machineId TEXT, prompt TEXT NOT NULL, fields TEXT, orderedBy TEXT,
  handedOut INTEGER NOT NULL DEFAULT 0, runId TEXT, localRunId TEXT REFERENCES runs (id) ON DELETE CASCADE,
  sessionId TEXT, agent TEXT NOT NULL, status TEXT NOT NULL, detail TEXT, branch TEXT, workspace TEXT,
  cursor TEXT NOT NULL DEFAULT '0-0', bytes INTEGER NOT NULL DEFAULT 0,
  createdAt TEXT NOT NULL, startedAt TEXT, finishedAt TEXT, cancelRequestedAt TEXT
) STRICT;
CREATE INDEX machine_runs_by_age ON machine_runs (projectId, createdAt);
CREATE INDEX machine_runs_live ON machine_runs (projectId, machineId) WHERE finishedAt IS NULL;
CREATE INDEX machine_runs_local ON machine_runs (localRunId) WHERE localRunId NOT NULL;

-- One is open until it has a text.
CREATE TABLE machine_actions (
  id TEXT PRIMARY KEY, projectId TEXT NOT NULL, machineId TEXT NOT NULL, fields TEXT NOT NULL, orderedBy TEXT NOT NULL,
  status TEXT NOT NULL, createdAt TEXT NOT NULL, text TEXT
) STRICT;
CREATE INDEX machine_actions_open ON machine_actions (projectId, machineId) WHERE text IS NULL;

CREATE TRIGGER machine_added AFTER INSERT ON machines BEGIN ${shown('new')} END;
CREATE TRIGGER machine_removed AFTER DELETE ON machines BEGIN ${shown('old')} END;
CREATE TRIGGER machine_changed AFTER UPDATE ON machines
WHEN ${differ('about', 'signedOff')} OR unixepoch(new.lastSeenAt) - unixepoch(old.lastSeenAt) >= 60
BEGIN ${shown('new')} END;
CREATE TRIGGER machine_run_added AFTER INSERT ON machine_runs BEGIN ${shown('new')} END;
CREATE TRIGGER machine_run_removed AFTER DELETE ON machine_runs BEGIN ${shown('old')} END;
CREATE TRIGGER machine_run_changed AFTER UPDATE ON machine_runs
WHEN ${differ('machineId', 'runId', 'sessionId', 'status', 'detail', 'branch', 'workspace', 'cancelRequestedAt')}
BEGIN ${shown('new')} END;
CREATE TRIGGER machine_run_ordered AFTER INSERT ON machine_runs WHEN new.fields NOT NULL BEGIN ${toMachines} END;
CREATE TRIGGER machine_run_cancelled AFTER UPDATE OF cancelRequestedAt ON machine_runs BEGIN ${toMachines} END;
CREATE TRIGGER machine_action_ordered AFTER INSERT ON machine_actions BEGIN ${toMachines} END;
CREATE TRIGGER machine_action_changed AFTER UPDATE ON machine_actions BEGIN ${shown('new')} END;

-- Each order is written here as it is taken, so that none is carried out twice. The result is an action's.
CREATE TABLE taken_orders (
  board TEXT NOT NULL, id TEXT NOT NULL, project TEXT NOT NULL, runId TEXT, sessionId TEXT, result TEXT,
  takenAt TEXT NOT NULL, PRIMARY KEY (board, id)
) STRICT;
CREATE INDEX taken_orders_by_run ON taken_orders (runId);
CREATE INDEX taken_orders_by_session ON taken_orders (sessionId);

-- The queue's agent runs that have changed since their board last heard of them.
CREATE TABLE unreported_runs (runId TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE) STRICT;
CREATE TRIGGER run_to_report AFTER INSERT ON runs ${toReport};
CREATE TRIGGER change_to_report AFTER UPDATE OF status, waiting, branch ON runs ${toReport};
`;
