// Changes to named agents. Each must be called inside a transaction.
import type { Config } from '../../config/config.ts';
import { EXIT, UserError } from '../../errors.ts';
import type { Store } from '../../store/store.ts';
import { oneLine } from '../../text/plain.ts';
import { requireEffort } from '../abilities.ts';
import { backendNames, findBackend } from '../names.ts';
import { type Confinement, findPreset, listPresets, type Preset, savePreset } from './records.ts';

export type Settings = Partial<Pick<Preset, 'description' | 'model' | 'reasoningEffort' | 'systemPrompt' | 'status'>>;

export interface Editor {
  store: Store;
  config: Config;
  within?: Confinement;
}

const NAME = /^[a-z][a-z0-9_-]{0,39}$/;
const LONGEST = { description: 300, model: 200, systemPrompt: 100_000 };
// Every briefing in the project lists them.
const MOST_BY_AGENTS = 50;

/** A removed agent's name may be used again. */
export function createPreset(editor: Editor, given: { name: string; backend: string }, settings: Settings): Preset {
  const { store, config, within } = editor;
  const name = given.name.toLowerCase();
  if (!NAME.test(name)) {
    throw usage(
      `"${oneLine(name, 60)}" cannot name an agent. Use up to 40 letters, digits, "_" and "-", a letter first.`,
    );
  }
  if (findBackend(config, name)) throw usage(`${name} is the name of a backend. Choose another name.`);
  const backend = findBackend(config, given.backend);
  if (!backend) {
    throw usage(
      `There is no backend "${oneLine(given.backend, 60)}". Choose one of ${backendNames(config).join(', ')}.`,
    );
  }
  const earlier = findPreset(store, name);
  if (earlier && !mayChange(earlier, within)) throw new UserError(`The name ${name} is taken. Choose another.`);
  if (earlier && earlier.status !== 'archived') {
    throw new UserError(`The agent ${name} exists already. To change it, run: vp agent update ${name}`);
  }
  const made = listPresets(store, within).filter(({ keeper }) => keeper === 'agents');
  if (within && !earlier && made.length >= MOST_BY_AGENTS) {
    throw new UserError(`Agents have made ${MOST_BY_AGENTS} agents in this project. Update or reuse one of those.`);
  }
  const blank = { description: null, model: null, reasoningEffort: null, systemPrompt: null };
  const place = { board: within?.board ?? null, project: within?.project ?? null };
  const createdAt = new Date().toISOString();
  return save(editor, { name, backend, ...blank, status: 'enabled', ...place, createdAt }, settings);
}

export function updatePreset(editor: Editor, name: string, settings: Settings): Preset {
  const preset = requirePreset(editor, name);
  if (mayChange(preset, editor.within)) return save(editor, preset, settings);
  throw new UserError(
    `A person relies on the agent ${preset.name}, so only a person can change it. Make another with: vp agent create`,
  );
}

export function requirePreset({ store, config, within }: Editor, name: string): Preset {
  const preset = findPreset(store, name, within);
  if (preset) return preset;
  const backend = findBackend(config, name);
  throw new UserError(
    backend
      ? `${backend} is a backend, which config.yaml sets up. To name an agent, run: vp agent create NAME --backend ${backend}`
      : `There is no agent "${oneLine(name, 60)}". To see them, run: vp agent list --all`,
  );
}

function mayChange({ keeper, board, project }: Preset, within: Confinement | undefined): boolean {
  return !within || (keeper === 'agents' && board === within.board && project === within.project);
}

function save({ store, within }: Editor, before: Omit<Preset, 'keeper' | 'updatedAt'>, settings: Settings): Preset {
  for (const [key, longest] of Object.entries(LONGEST)) {
    const value = settings[key as keyof typeof LONGEST] ?? '';
    const what = key.replace('P', ' p');
    if (value.length > longest) throw usage(`The ${what} has ${value.length} characters. Shorten it to ${longest}.`);
    const isText = key === 'systemPrompt' ? !value.includes('\0') : !/[\p{Cc}\u2028\u2029]/u.test(value);
    if (!isText)
      throw usage(`The ${what} has a control character${key === 'systemPrompt' ? '' : ' or a line break'}. Remove it.`);
  }
  requireEffort(before.backend, settings.reasoningEffort);
  const changes = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
  const preset: Preset = {
    ...before,
    ...changes,
    keeper: within ? 'agents' : 'person',
    updatedAt: new Date().toISOString(),
  };
  savePreset(store, preset);
  return preset;
}

function usage(message: string): UserError {
  return new UserError(message, EXIT.usage);
}
