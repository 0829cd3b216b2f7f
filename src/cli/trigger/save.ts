// `add`, `update` and `resume`, which all leave something for the daemon to do.
import type { Command } from 'commander';
import { UserError } from '../../errors.ts';
import { isServiceInstalled } from '../../host/service/installed.ts';
import { wakeDaemon } from '../../runs/daemon/wake.ts';
import { adopt } from '../../triggers/adopt.ts';
import { addTrigger, resumeTrigger, updateTrigger } from '../../triggers/control.ts';
import { readTrigger, saveDefinition } from '../../triggers/records.ts';
import { type Definition, labelOf, type Trigger, type TriggerKind } from '../../triggers/trigger.ts';
import { viewOf } from '../../triggers/view.ts';
import { print, printJson, warn } from '../output.ts';
import { readDraft } from './draft.ts';
import { addTriggerOptions, type TriggerFlags } from './flags.ts';
import { misuse } from './misuse.ts';
import { REFERENCE_HELP, takeReference } from './reference.ts';
import { type Desk, findToChange, withDesk } from './with-triggers.ts';
import { outlook } from './wording.ts';

export function defineAdd(command: Command, kind: TriggerKind): void {
  addTriggerOptions(command, kind).action((words: string[], flags: TriggerFlags) =>
    withDesk(flags.repo ?? flags.cwd, async (desk) => {
      const draft = await readDraft(desk, kind, flags, words);
      const trigger = desk.store.transaction(() => addTrigger(desk.store, adopted(desk, draft)));
      await announce(desk, 'Added', trigger, flags);
      if (desk.caller) return;
      if (trigger.action?.kind === 'card' && (process.env.VP_BOARD_URL || process.env.VP_BOARD_TOKEN))
        warn('The daemon may not see your VP_BOARD_* variables. Put board.url and board.token in config.yaml.');
      if (!isServiceInstalled(desk.paths))
        warn(`Nothing would bring the daemon back after a reboot, and this ${kind} needs it. Run: vp service install`);
    }),
  );
}

export function defineUpdate(command: Command, kind: TriggerKind): void {
  command.argument(`<${kind}>`, REFERENCE_HELP);
  addTriggerOptions(command, kind).action((reference: string, words: string[], flags: TriggerFlags) =>
    withDesk(flags.repo ?? flags.cwd, async (desk) => {
      const { store, caller } = desk;
      if (words.length === 0 && Object.keys(flags).every((flag) => flag === 'json'))
        throw misuse(`Say what to change. \`vp ${kind} update --help\` lists the flags.`);
      const was = findToChange(store, caller, kind, reference);
      const draft = await readDraft(desk, kind, flags, words, was);
      const trigger = store.transaction(() => {
        const current = readTrigger(store, was.id);
        if (current?.revision !== was.revision)
          throw new UserError(`The ${labelOf(was)} changed meanwhile. Try again.`);
        return updateTrigger(store, current, adopted(desk, { ...draft, id: was.id }));
      });
      await announce(desk, 'Updated', trigger, flags);
    }),
  );
}

export function defineResume(command: Command, kind: TriggerKind): void {
  takeReference(command, kind).action((reference: string, flags: TriggerFlags) =>
    withDesk(undefined, async (desk) => {
      const trigger = desk.store.transaction(() => resumeTrigger(desk.store, takeOver(desk, kind, reference)));
      await announce(desk, 'Resumed', trigger, flags);
    }),
  );
}

/** The trigger that is about to be set going. If an agent does that, it answers for the trigger from then on. */
export function takeOver(desk: Desk, kind: TriggerKind, reference: string): Trigger {
  const trigger = adopted(desk, findToChange(desk.store, desk.caller, kind, reference));
  saveDefinition(desk.store, trigger);
  return trigger;
}

function adopted<Kept extends Definition>({ store, config, caller }: Desk, trigger: Kept): Kept {
  return caller ? { ...trigger, ...adopt(store, config, caller, trigger) } : trigger;
}

// It is printed first, since it is saved even if the daemon then cannot start.
async function announce({ paths, store }: Desk, verb: string, trigger: Trigger, flags: TriggerFlags): Promise<void> {
  if (flags.json) printJson(viewOf(store, trigger));
  else print(`${verb} ${labelOf(trigger)}. ${outlook(trigger)}`);
  if (trigger.state === 'active') await wakeDaemon(paths, store);
}
