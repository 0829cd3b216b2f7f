import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join, parse } from 'node:path';
import type { Store } from '../../store/store.ts';
import { sessionDirectory } from './records.ts';
import { areInUse, variablesFolder } from './variables.ts';

const UNUSED = `SELECT id FROM sessions s WHERE updatedAt < ? AND NOT unsaved
  AND NOT EXISTS (SELECT 1 FROM runs WHERE sessionId = s.id)
  AND NOT EXISTS (SELECT 1 FROM triggers WHERE instr(definition, s.id))
  AND id NOT IN (SELECT sessionId FROM requests WHERE closedAt IS NULL AND sessionId NOT NULL)
  AND id NOT IN (SELECT callbackSessionId FROM runs WHERE finishedAt IS NULL AND callbackSessionId NOT NULL)`;

/**
 * Forgets the sessions that were last used before `oldest` and that no run, trigger or question still needs, with their
 * conversations and variables. Their branches stay.
 */
export function expireSessions(store: Store, oldest: Date): void {
  const ids = store.transaction(() => {
    const unused = store.all<{ id: string }>(UNUSED, oldest.toISOString()).map(({ id }) => id);
    store.run('DELETE FROM sessions WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(unused));
    return unused;
  });
  for (const id of ids) {
    try {
      rmSync(sessionDirectory(store, id), { recursive: true, force: true });
    } catch {
      // An agent may have closed a folder in it. `vp clean` can open that.
    }
  }
  const folder = variablesFolder(store);
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const file = join(folder, name);
    if (statSync(file).mtime < oldest && !areInUse(store, parse(name).name)) rmSync(file, { force: true });
  }
}
