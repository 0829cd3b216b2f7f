import { type Command, Option } from 'commander';
import { EXIT, UserError } from '../../errors.ts';
import { oneLine } from '../../text/plain.ts';
import { addBoardOptions, type BoardFlags } from '../board/options.ts';
import { examples } from '../examples.ts';
import { nonBlank } from '../values.ts';
import { ID_HELP, takeDecision } from './decision.ts';

type Flags = BoardFlags & { run?: boolean; always?: boolean; match?: string };

export function define(command: Command): void {
  command
    .argument('<id>', ID_HELP, nonBlank)
    .option('--run', 'allow the same again until its run ends')
    .addOption(new Option('--always', 'allow the same in every run of its project').conflicts('run'))
    .option('--match <pattern>', 'with either, allow all that matches; * never covers a compound command', nonBlank);
  examples(command, ['vp inbox allow 3fa9', "vp inbox allow 3fa9 --always --match 'npm run *'"]);
  addBoardOptions(command).action((reference: string, flags: Flags) => {
    const lasting = flags.always ? 'always' : flags.run ? 'run' : 'once';
    if (flags.match !== undefined && lasting === 'once')
      throw new UserError('--match needs an approval that lasts. Add --run or --always.', EXIT.usage);
    return takeDecision(reference, { status: 'allowed', lasting, pattern: flags.match }, flags, ({ item }) => {
      const span = { once: 'once', run: 'for this run', always: `always in ${item.project} (see vp inbox rules)` };
      return `Allowed ${span[lasting]}: ${item.tool}: ${oneLine(item.pattern ?? item.text)}`;
    });
  });
}
