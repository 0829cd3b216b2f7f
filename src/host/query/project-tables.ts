import { SHOWN_TO_AGENTS } from '../../runs/records.ts';

const OURS = '(board, project) = (SELECT board, project FROM caller)';
// The store's cards are the embedded board's. A project of the same key on another board has none of them.
const PROJECT = "(SELECT id FROM store.projects WHERE key = (SELECT project FROM caller WHERE board = 'embedded'))";
const OUR_RUNS = `${OURS} AND ${SHOWN_TO_AGENTS}`;
const OF_TASK = `taskId IN (SELECT id FROM store.tasks WHERE projectId = ${PROJECT})`;

/** All that an agent's query can see: these tables, the rows that meet `where`, and the columns not in `without`. */
export const PROJECT_TABLES: Record<string, { where: string; without?: string[] }> = {
  projects: { where: `id = ${PROJECT}` },
  tasks: { where: `projectId = ${PROJECT}` },
  dependencies: { where: OF_TASK },
  history: { where: OF_TASK },
  reviews: { where: OF_TASK },
  reports: { where: OF_TASK },
  workers: { where: `projectId = ${PROJECT}` },
  runs: { where: OUR_RUNS, without: ['launch'] },
  messages: { where: `runId IN (SELECT id FROM store.runs WHERE ${OUR_RUNS})`, without: ['spec'] },
  sessions: { where: OURS, without: ['launch'] },
  presets: { where: `project IS NULL OR ${OURS}` },
  // A person's definition may hold a command line of the host.
  triggers: { where: OURS, without: ['definition'] },
  firings: { where: `triggerId IN (SELECT id FROM store.triggers WHERE ${OURS})`, without: ['outbox'] },
  // A notice may quote what a command printed on the host.
  requests: { where: `${OURS} AND kind != 'notice'` },
  workspaces: { where: OURS },
};
