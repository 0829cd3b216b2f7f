import type { Editor } from '../../agents/presets/edit.ts';
import { loadConfig } from '../../config/load.ts';
import { findPaths } from '../../config/paths.ts';
import { callerOf } from '../../runs/caller.ts';
import { Store } from '../../store/store.ts';

/** Runs a command about named agents: all of them for a person, and its project's for an agent. */
export async function withAgents(work: (editor: Editor) => void | Promise<void>): Promise<void> {
  const paths = findPaths();
  const { config } = loadConfig(paths);
  const store = new Store(paths.state);
  try {
    await work({ store, config, within: callerOf(store)?.scope });
  } finally {
    store.close();
  }
}
