import type { Store } from '../../store/store.ts';

/** A named agent: a backend with settings of its own. */
export interface Preset {
  name: string;
  backend: string;
  description: string | null;
  model: string | null;
  reasoningEffort: string | null;
  systemPrompt: string | null;
  status: 'enabled' | 'disabled' | 'archived';
  /** The project of the agent that made it. Agents of other projects do not see it. Null when a person made it. */
  board: string | null;
  project: string | null;
  /** Agents may change it only until a person has changed or used it. */
  keeper: 'person' | 'agents';
  createdAt: string;
  updatedAt: string;
}

/** The project that an agent is confined to. Where one is optional, its absence means a person. */
export interface Confinement {
  board: string;
  project: string;
}

/** Whatever its status. */
export function findPreset(store: Store, name: string, within?: Confinement): Preset | undefined {
  const preset = store.get<Preset>('SELECT * FROM presets WHERE name = ?', name.toLowerCase());
  return preset && isVisible(preset, within) ? preset : undefined;
}

export function listPresets(store: Store, within?: Confinement): Preset[] {
  return store.all<Preset>('SELECT * FROM presets ORDER BY name').filter((preset) => isVisible(preset, within));
}

export function savePreset(store: Store, preset: Preset): void {
  const columns = Object.keys(preset);
  const sql = `REPLACE INTO presets (${columns.join(', ')}) VALUES (${columns.map(() => '?').join(', ')})`;
  store.run(sql, ...Object.values(preset));
}

function isVisible({ board, project }: Preset, within: Confinement | undefined): boolean {
  return !within || project === null || (board === within.board && project === within.project);
}
