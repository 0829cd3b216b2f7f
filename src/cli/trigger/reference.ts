import type { Command } from 'commander';
import type { TriggerKind } from '../../triggers/trigger.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption } from '../output.ts';

export const REFERENCE_HELP = 'its name, its id, or the start of its id';

/** Declares a command that takes one trigger and nothing else. */
export function takeReference(command: Command, kind: TriggerKind): Command {
  allowAgents(command, ['--json']);
  return command.argument(`<${kind}>`, REFERENCE_HELP).addOption(jsonOption());
}
