import type { Command } from 'commander';
import { createPreset } from '../../agents/presets/edit.ts';
import { examples } from '../examples.ts';
import { print, printJson } from '../output.ts';
import { addSettingOptions, type SettingFlags, settingsFrom } from './settings.ts';
import { withAgents } from './with-agents.ts';

export function define(command: Command): void {
  command
    .argument('<name>', 'letters, digits, "_" and "-"')
    .requiredOption('--backend <name>', 'claude, codex, gemini, opencode, stub, or a program from the config');
  examples(command, [
    'vp agent create critic --backend codex --reasoning-effort high --system-prompt "Find the flaws."',
  ]);
  addSettingOptions(command).action((given: string, flags: SettingFlags & { backend: string }) =>
    withAgents(async (editor) => {
      const settings = await settingsFrom(flags);
      const preset = editor.store.transaction(() =>
        createPreset(editor, { name: given, backend: flags.backend }, settings),
      );
      if (flags.json) return printJson(preset);
      const next = flags.disable ? `vp agent update ${preset.name} --enable` : `vp task create ${preset.name} PROMPT`;
      print(`Created the agent ${preset.name}, on ${preset.backend}. To use it, run: ${next}`);
    }),
  );
}
