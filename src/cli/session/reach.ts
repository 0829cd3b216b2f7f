import { loadConfig } from '../../config/load.ts';
import { requireReach } from '../../runs/queue/admit.ts';
import { findSession, type Session } from '../../runs/sessions/records.ts';
import type { Asker } from '../task/with-runs.ts';

/** A session whose queue may be changed. An agent may change that of a session to which it could write. */
export function findOpenSession({ paths, store, caller }: Asker, reference: string): Session {
  if (!caller) return findSession(store, reference);
  return requireReach(store, loadConfig(paths, caller.scope.repository).config, caller, reference);
}
