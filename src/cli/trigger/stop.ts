// `pause` and `remove`, which never start a daemon.
import type { Command } from 'commander';
import { callerOf } from '../../runs/caller.ts';
import { ringAll } from '../../store/owners.ts';
import { pauseTrigger, removeTrigger } from '../../triggers/control.ts';
import { labelOf, type TriggerKind } from '../../triggers/trigger.ts';
import { viewOf } from '../../triggers/view.ts';
import { withStore } from '../board/with-store.ts';
import { print, printJson } from '../output.ts';
import { takeReference } from './reference.ts';
import { findToChange } from './with-triggers.ts';

export function definePause(command: Command, kind: TriggerKind): void {
  takeReference(command, kind).action((reference: string, flags: { json?: boolean }) =>
    withStore(async (store) => {
      const trigger = store.transaction(() =>
        pauseTrigger(store, findToChange(store, callerOf(store), kind, reference)),
      );
      await ringAll(store);
      if (flags.json) printJson(viewOf(store, trigger));
      else print(`Paused ${labelOf(trigger)}. To go on: vp ${kind} resume ${trigger.id}`);
    }),
  );
}

export function defineRemove(command: Command, kind: TriggerKind): void {
  takeReference(command, kind).action((reference: string, flags: { json?: boolean }) =>
    withStore(async (store) => {
      const trigger = findToChange(store, callerOf(store), kind, reference);
      const unfinishedRuns = store.transaction(() => removeTrigger(store, trigger));
      await ringAll(store);
      if (flags.json) return printJson({ id: trigger.id, removed: true, unfinishedRuns });
      print(`Removed ${labelOf(trigger)}.`);
      for (const id of unfinishedRuns) print(`Its run ${id} goes on. To end that too: vp task cancel ${id}`);
    }),
  );
}
