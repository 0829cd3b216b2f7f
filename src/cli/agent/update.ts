import { type Command, Option } from 'commander';
import { EXIT, UserError } from '../../errors.ts';
import { examples } from '../examples.ts';
import { change } from './change.ts';
import { addSettingOptions, type SettingFlags, settingsFrom } from './settings.ts';
import { withAgents } from './with-agents.ts';

export function define(command: Command): void {
  command
    .argument('<name>', 'the agent')
    .addOption(new Option('--enable', 'give it work again, also after it was removed').conflicts('disable'));
  examples(command, ['vp agent update critic --system-prompt-file critic.md', 'vp agent update critic --model ""']);
  addSettingOptions(command).action((name: string, flags: SettingFlags) =>
    withAgents(async (editor) => {
      const settings = await settingsFrom(flags);
      if (Object.values(settings).every((value) => value === undefined)) {
        throw new UserError('Nothing to change. Give a flag, such as --model or --disable.', EXIT.usage);
      }
      await change(editor, name, settings, flags.json);
    }),
  );
}
