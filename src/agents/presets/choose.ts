import type { Config } from '../../config/config.ts';
import { UserError } from '../../errors.ts';
import type { Store } from '../../store/store.ts';
import { backendNames, findBackend } from '../names.ts';
import { type Confinement, findPreset, listPresets, type Preset } from './records.ts';

export interface ChosenAgent {
  /** As it should be stored and shown. */
  name: string;
  backend: string;
  preset?: Preset;
}

/** The backend or enabled named agent that `given` names. Anything else is refused. */
export function findAgent(store: Store | undefined, config: Config, given: string, within?: Confinement): ChosenAgent {
  const backend = findBackend(config, given);
  if (backend) return { name: backend, backend };
  const preset = store && findPreset(store, given, within);
  if (!preset) {
    const names = store ? enabledAgents(store, config, within).map(({ name }) => name) : backendNames(config);
    const note = store ? '' : ' This command takes no named agent.';
    throw new UserError(
      `There is no agent "${given}". Choose one of ${names.join(', ')}, or set agents.${given}.command in config.yaml.${note}`,
    );
  }
  const { name, status } = preset;
  if (status !== 'enabled') {
    const state = status === 'archived' ? 'was removed' : 'is disabled';
    throw new UserError(`The agent ${name} ${state}. Choose another, or run: vp agent update ${name} --enable`);
  }
  if (findBackend(config, preset.backend)) return { name, backend: preset.backend, preset };
  throw new UserError(`The agent ${name} runs ${preset.backend}. Set agents.${preset.backend}.command in config.yaml.`);
}

/** For a command that gives an agent work. A person who does so relies on it, so agents can no longer change it. */
export function chooseAgent(store: Store, config: Config, given: string, within?: Confinement): ChosenAgent {
  const chosen = findAgent(store, config, given, within);
  if (!within && chosen.preset?.keeper === 'agents')
    store.run("UPDATE presets SET keeper = 'person' WHERE name = ?", chosen.name);
  return chosen;
}

/** Named agents first, then the backends. */
export function enabledAgents(
  store: Store,
  config: Config,
  within?: Confinement,
): Pick<Preset, 'name' | 'backend' | 'description'>[] {
  const named = listPresets(store, within).filter(({ status }) => status === 'enabled');
  return [
    ...named.map(({ name, backend, description }) => ({ name, backend, description })),
    ...backendNames(config).map((name) => ({ name, backend: name, description: null })),
  ];
}
