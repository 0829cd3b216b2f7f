import type { TaskFields } from '../board/board.ts';
import { UserError } from '../errors.ts';
import { enqueue } from '../runs/queue/enqueue.ts';
import type { AgentOrder, CommandOrder } from '../runs/queue/order.ts';
import type { Run } from '../runs/records.ts';
import type { Store } from '../store/store.ts';
import { type Occasion, recordFiring } from './firings.ts';
import { saveDefinition } from './records.ts';
import { type AgentAction, type CardAction, type Command, labelOf, type Trigger } from './trigger.ts';

/** What a queued command is run from. It stays as it was, whatever becomes of its trigger. */
export type CommandSpec = Pick<Trigger, 'scope' | 'launch' | 'maker'> & { command: Command };

export interface PendingCard {
  fields: TaskFields & { title: string };
  /** The last line of its details, by which it is found again when the board's reply was lost. */
  mark: string;
  /** Whether the board may have it already. */
  begun: boolean;
}

/** Does what a schedule is for. Like all in this file, it belongs in the caller's transaction. */
export function fire(store: Store, schedule: Trigger, occasion: Occasion): void {
  const { id, scope, command, launch, maker } = schedule;
  if (!command) {
    act(store, schedule, occasion);
    return;
  }
  const run = start(store, schedule, occasion, {
    kind: 'command',
    title: command.text,
    spec: { command, scope, launch, maker } satisfies CommandSpec,
    timeoutMs: command.timeoutMs || undefined,
  });
  // By this a run is kept from agents, and its title is the command line from the moment that it is queued.
  if (!maker) store.run("UPDATE runs SET sandbox = 'none' WHERE id = ?", run.id);
  recordFiring(store, id, { ...occasion, status: 'started', runId: run.id, commandRunId: run.id });
}

/** Sends the trigger's message with a report below it, to an agent or as a card. */
export function act(store: Store, trigger: Trigger, occasion: Occasion, report = ''): void {
  const { action } = trigger;
  if (!action) throw new UserError('It has neither a message nor a command.');
  const message = [action.message, report].filter((part) => part.trim()).join('\n\n');
  if (action.kind === 'card') planCard(store, trigger, occasion, { ...action, message });
  else tell(store, trigger, occasion, { ...action, message: message || `The ${labelOf(trigger)} saw an event.` });
}

export function tell(store: Store, trigger: Trigger, occasion: Occasion, action: AgentAction): void {
  const { message, session, agent = '', model, reasoningEffort } = action;
  const { launch, maker } = trigger;
  const run = start(store, trigger, occasion, {
    kind: 'agent',
    message,
    // News may change what a live turn should do. A scheduled message can wait for its end.
    delivery: trigger.kind === 'watch' ? 'steer' : 'queue',
    target: session
      ? { session }
      : { agent, model, reasoningEffort, launch, visible: !maker, startsFrom: maker?.branch ?? undefined },
  });
  recordFiring(store, trigger.id, { ...occasion, status: 'started', runId: run.id });
  if (trigger.action?.kind === 'agent' && action.keepSession && !session && run.sessionId)
    saveDefinition(store, { ...trigger, action: { ...trigger.action, session: run.sessionId } });
}

function planCard(store: Store, trigger: Trigger, occasion: Occasion, action: CardAction): void {
  const { title, message, labels, acceptanceCriteria } = action;
  const mark = `Planned by ${trigger.kind} ${trigger.id} at ${occasion.dueAt}.`;
  const details = `${message}\n\n${mark}`;
  const fields = { title, details, labels, acceptanceCriteria, repositoryLocalPath: trigger.scope.repository };
  const outbox = JSON.stringify({ fields, mark, begun: false } satisfies PendingCard);
  recordFiring(store, trigger.id, { ...occasion, status: 'planning', outbox });
}

function start(
  store: Store,
  { id, scope, maker, timing, waiting }: Trigger,
  { cause }: Occasion,
  work: Omit<AgentOrder, 'scope'> | Omit<CommandOrder, 'scope'>,
): Run {
  const run = enqueue(store, { ...work, scope, triggerId: id, parentRunId: maker?.runId, depth: maker?.depth });
  // What repeats has no end, so each firing is a request of its own, or the cap on one request's runs would be met in time.
  // One-offs and `run` stay in their maker's request, since an agent could chain those without a pause.
  if (maker && cause !== 'manual' && (timing?.cron || waiting?.forever))
    store.run('UPDATE runs SET rootRunId = NULL WHERE id = ?', run.id);
  return run;
}
