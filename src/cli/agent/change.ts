import { type Editor, type Settings, updatePreset } from '../../agents/presets/edit.ts';
import { ringAll } from '../../store/owners.ts';
import { pauseTriggersOf } from '../../triggers/pause.ts';
import { labelOf } from '../../triggers/trigger.ts';
import { print, printJson } from '../output.ts';

const DONE = { enabled: 'Enabled', disabled: 'Disabled', archived: 'Removed' };

/** Changes an agent, pauses the triggers that it would strand, and says so. */
export async function change(
  editor: Editor,
  name: string,
  settings: Settings,
  json: boolean | undefined,
): Promise<void> {
  const { store } = editor;
  const { preset, paused } = store.transaction(() => {
    const preset = updatePreset(editor, name, settings);
    return { preset, paused: preset.status === 'enabled' ? [] : pauseTriggersOf(store, { agent: preset.name }) };
  });
  await ringAll(store);
  if (json) return printJson({ ...preset, pausedTriggers: paused.map(({ id }) => id) });
  const undo = preset.status === 'enabled' ? '' : ` To use it again, run: vp agent update ${preset.name} --enable`;
  print(`${settings.status ? DONE[settings.status] : 'Updated'} the agent ${preset.name}.${undo}`);
  for (const one of paused)
    print(`Paused the ${labelOf(one)}. To start it again, run: vp ${one.kind} resume ${one.id}`);
}
