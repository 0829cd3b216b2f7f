import { enabledAgents } from '../../agents/presets/choose.ts';
import { inspectConfig } from '../../config/load.ts';
import { findPaths } from '../../config/paths.ts';
import { listProfiles } from '../../config/profiles.ts';
import { Store } from '../../store/store.ts';

/** The user's own names for one kind of thing. */
export function namesOf(kind: 'agent' | 'profile' | 'provider'): string[] {
  const paths = findPaths();
  if (kind === 'profile') return listProfiles(paths);
  const { config } = inspectConfig(paths);
  if (kind === 'provider') return Object.keys(config.providers);
  const store = new Store(paths.state);
  try {
    return enabledAgents(store, config).map(({ name }) => name);
  } finally {
    store.close();
  }
}
