import type { Command } from 'commander';
import { abilitiesOf } from '../../agents/abilities.ts';
import { requirePreset } from '../../agents/presets/edit.ts';
import { visible } from '../../text/plain.ts';
import { localTime } from '../../text/time.ts';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption, print, printFacts, printJson } from '../output.ts';
import { withAgents } from './with-agents.ts';

export function define(command: Command): void {
  allowAgents(command, ['--json']);
  examples(command, ['vp agent show critic']);
  command
    .argument('<name>', 'the agent')
    .addOption(jsonOption())
    .action((name: string, { json }: { json?: boolean }) =>
      withAgents((editor) => {
        const preset = requirePreset(editor, name);
        const can = abilitiesOf(preset.backend);
        if (json) return printJson({ ...preset, can });
        print(preset.name);
        printFacts({
          Description: preset.description,
          Status: preset.status,
          Backend: preset.backend,
          Model: preset.model,
          'Reasoning effort': preset.reasoningEffort,
          Can: (['resume', 'fork', 'steer'] as const).filter((ability) => can[ability]).join(', '),
          'Made by': preset.project ? `an agent in ${preset.project}` : 'a person',
          'Open to change by': preset.keeper === 'agents' ? 'people, and the agents of that project' : 'people',
          Updated: localTime(preset.updatedAt),
        });
        // An agent may have written it, so nothing in it is hidden.
        if (preset.systemPrompt) print(`\nSystem prompt\n${visible(preset.systemPrompt).replace(/^/gm, '  | ')}`);
      }),
    );
}
