// `list` and `show`.
import type { Command } from 'commander';
import { callerOf } from '../../runs/caller.ts';
import { liveDaemon } from '../../runs/daemon/post.ts';
import type { Store } from '../../store/store.ts';
import { oneLine } from '../../text/plain.ts';
import { localTime } from '../../text/time.ts';
import { latestFirings } from '../../triggers/firings.ts';
import { findTrigger, listTriggers } from '../../triggers/records.ts';
import type { Trigger, TriggerKind } from '../../triggers/trigger.ts';
import { forAgents, type TriggerView, viewOf } from '../../triggers/view.ts';
import { withStore } from '../board/with-store.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption, print, printFacts, printJson, printTable, warn } from '../output.ts';
import { takeReference } from './reference.ts';
import { factsOf, firingRow, resultOf, whenOf } from './wording.ts';

const SHOWN_FIRINGS = 10;

export function defineList(command: Command, kind: TriggerKind): void {
  allowAgents(command, ['--all', '--include-finished', '--json']);
  command
    .option('--all, --include-finished', 'list the finished ones too')
    .addOption(jsonOption())
    .action((flags: { includeFinished?: boolean; json?: boolean }) =>
      withStore(async (store) => {
        const caller = callerOf(store);
        const triggers = listTriggers(store, kind, caller?.scope, flags.includeFinished ?? false);
        const views = triggers.map((trigger) => viewOf(store, caller ? forAgents(trigger) : trigger));
        if (flags.json) printJson(views);
        else if (views.length === 0)
          print(`No ${kind === 'watch' ? 'watches' : 'schedules'}. \`vp ${kind} add --help\` says how to add one.`);
        else
          printTable(
            ['ID', 'PROJECT', 'STATE', 'WHEN', kind === 'watch' ? 'EVENTS' : 'NEXT', 'LAST', 'NAME', 'COMMAND'],
            views.map(rowOf),
          );
        await warnIfUnattended(store, triggers);
      }),
    );
}

export function defineShow(command: Command, kind: TriggerKind): void {
  takeReference(command, kind).action((reference: string, flags: { json?: boolean }) =>
    withStore(async (store) => {
      const caller = callerOf(store);
      const trigger = findTrigger(store, kind, reference, caller?.scope);
      const view = viewOf(store, caller ? forAgents(trigger) : trigger);
      const firings = latestFirings(store, trigger.id);
      if (flags.json) printJson({ ...view, firings });
      else {
        print(`${kind === 'watch' ? 'Watch' : 'Schedule'} ${view.id} (${view.name}): ${stateOf(view)}`);
        printFacts(factsOf(view));
        if (view.action?.message) print(`\n${view.action.message}`);
        if (firings.length > 0) {
          print('');
          printTable(['DUE', 'CAUSE', 'RESULT', 'RUN OR CARD', 'NOTE'], firings.slice(0, SHOWN_FIRINGS).map(firingRow));
        }
      }
      await warnIfUnattended(store, [trigger]);
    }),
  );
}

function rowOf(view: TriggerView): string[] {
  const { id, kind, project, nextAt, deliveries, last, name, command } = view;
  const progress = kind === 'watch' ? String(deliveries) : nextAt ? localTime(nextAt) : '';
  const result = last ? resultOf(last) : '';
  return [id, project, stateOf(view), whenOf(view), progress, result, name, oneLine(command?.text ?? '', 50)];
}

function stateOf({ kind, state, phase }: TriggerView): string {
  return kind === 'watch' ? phase : state;
}

async function warnIfUnattended(store: Store, triggers: Trigger[]): Promise<void> {
  if (triggers.some(({ state }) => state === 'active') && !(await liveDaemon(store)))
    warn('The daemon is not running, so nothing fires. Start it: vp daemon start');
}
