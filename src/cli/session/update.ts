import { type Command, Option } from 'commander';
import { EXIT, UserError } from '../../errors.ts';
import { findBase } from '../../git/base.ts';
import { findRepository } from '../../git/checkout.ts';
import { findSession, updateSession } from '../../runs/sessions/records.ts';
import { oneLine } from '../../text/plain.ts';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption, print, printJson } from '../output.ts';
import { withRuns } from '../task/with-runs.ts';
import { nonBlank } from '../values.ts';
import { SESSION_HELP, summarize } from './summary.ts';

interface Flags {
  title?: string;
  visible?: boolean;
  hidden?: boolean;
  base?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument('[id]', `${SESSION_HELP} (default for an agent: its own)`)
    .option('--title <text>', 'what listings call it', nonBlank)
    .addOption(new Option('--visible', 'show it in vp session list').conflicts('hidden'))
    .option('--hidden', 'show it there only with --all')
    .option('--base <ref>', 'measure its work against this, as when its base branch is gone', nonBlank)
    .addOption(jsonOption())
    .action((reference: string | undefined, { title, visible, hidden, base, json }: Flags) =>
      withRuns(async (store, { caller }) => {
        const wanted = reference ?? caller?.sessionId;
        if (!wanted) throw new UserError('Name a session. `vp session list` shows them.', EXIT.usage);
        if ((title ?? visible ?? hidden ?? base) === undefined)
          throw new UserError('Say what to change: --title, --visible, --hidden or --base.', EXIT.usage);
        const { id, repository } = findSession(store, wanted, caller?.scope);
        if (base !== undefined) await requireBase(repository, base);
        updateSession(store, id, { title: title && oneLine(title), visible: hidden ? false : visible, base });
        if (json) printJson(summarize(store, findSession(store, id)));
        else print(`Updated session ${id}.`);
      }),
    );
  examples(command, ['vp session update 7c1e --title "Slow build" --visible']);
  allowAgents(command, ['--title', '--visible', '--hidden', '--json']);
}

async function requireBase(root: string, base: string): Promise<void> {
  const repository = await findRepository(root);
  if (!repository) throw new UserError(`The session's repository, ${root}, is gone.`);
  await findBase(repository, base);
}
