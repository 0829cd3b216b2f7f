import { requireAbility, requireEffort } from '../../agents/abilities.ts';
import { chooseAgent } from '../../agents/presets/choose.ts';
import { cleanFields } from '../../board/clean.ts';
import { readRun } from '../../runs/records.ts';
import { findSession } from '../../runs/sessions/records.ts';
import { oneLine } from '../../text/plain.ts';
import type { Action, AgentAction, CardAction, Trigger, TriggerKind } from '../../triggers/trigger.ts';
import { readText } from '../board/read-text.ts';
import { NEW_SESSION, type TriggerFlags } from './flags.ts';
import { misuse, refuseAny } from './misuse.ts';
import type { Desk } from './with-triggers.ts';

const SESSION_FLAGS = ['sessionId', ...NEW_SESSION] as const;
const CARD_FLAGS = ['card', 'label', 'accept'] as const;

// Half of what a run's message may hold, which leaves room for a waiter's output or a report.
const LONGEST_MESSAGE = 512 * 1024;

/** What follows a tick, an event or a failed command. Nothing does, for a schedule that only runs a command. */
export async function readAction(
  desk: Desk,
  flags: TriggerFlags,
  { kind, hasCommand, was }: { kind: TriggerKind; hasCommand: boolean; was: Trigger | undefined },
): Promise<Action | undefined> {
  const earlier = was?.action;
  const toAgent = SESSION_FLAGS.some((flag) => flags[flag] !== undefined);
  let wanted: TriggerFlags['onFailure'] =
    flags.card !== undefined ? 'card' : toAgent ? 'agent' : (earlier?.kind ?? 'agent');
  if (kind === 'schedule' && hasCommand) {
    if (was && !was.command && !flags.onFailure)
      throw misuse(
        'This schedule sends a message. With a command, say what becomes of that: --on-failure agent, card or none.',
      );
    wanted = flags.onFailure ?? earlier?.kind ?? 'none';
  }
  if (wanted === 'none') {
    const why = 'has no use beside a command. Add --on-failure agent or --on-failure card, to hand a failure on.';
    return void refuseAny(flags, ['message', 'messageFile', ...SESSION_FLAGS, ...CARD_FLAGS], why);
  }
  const message = await readMessage(flags, earlier?.message);
  if (wanted === 'card') return readCard(flags, message, earlier?.kind === 'card' ? earlier : undefined);
  refuseAny(
    flags,
    [...CARD_FLAGS],
    hasCommand && kind === 'schedule' ? 'goes with --on-failure card.' : 'goes with --card.',
  );
  if (!message && kind === 'schedule') {
    throw misuse(
      hasCommand
        ? '--on-failure agent needs --message, which tells the agent what to do about a failure.'
        : 'Say what it should do: --message for an agent, --card for a card, or a command with --shell or after --.',
    );
  }
  return { ...readTarget(desk, flags, earlier?.kind === 'agent' ? earlier : undefined), kind: 'agent', message };
}

async function readMessage(flags: TriggerFlags, earlier = ''): Promise<string> {
  const text =
    flags.messageFile === undefined ? (flags.message ?? earlier) : await readText('message', flags.messageFile);
  // More likely a failed export than a wish to lose the message.
  if (flags.messageFile !== undefined && !text.trim())
    throw misuse(`--message-file ${flags.messageFile} is empty. Give one that holds the message.`);
  const message = [flags.prefix, text].flatMap((part) => part?.trim() || []).join('\n\n');
  if (Buffer.byteLength(message) <= LONGEST_MESSAGE) return message;
  throw misuse('The message is longer than 512 KB. Put the bulk in a file of the repository.');
}

function readCard(flags: TriggerFlags, message: string, was: CardAction | undefined): CardAction {
  refuseAny(flags, [...SESSION_FLAGS], 'is not for a card, which a worker takes with its own agent.');
  const title =
    typeof flags.card === 'string'
      ? flags.card
      : (was?.title ?? flags.name ?? oneLine(message.split('\n')[0] ?? '', 100));
  const lists = {
    labels: flags.label ?? was?.labels ?? [],
    acceptanceCriteria: flags.accept ?? was?.acceptanceCriteria ?? [],
  };
  const fields = cleanFields({ title, ...lists });
  if (!fields.title) throw misuse('The card needs a title: --card "TITLE".');
  return {
    kind: 'card',
    message,
    title: fields.title,
    labels: fields.labels,
    acceptanceCriteria: fields.acceptanceCriteria,
  };
}

function readTarget(
  { store, config, caller }: Desk,
  flags: TriggerFlags,
  was: AgentAction | undefined,
): Omit<AgentAction, 'kind' | 'message'> {
  const anew = NEW_SESSION.some((flag) => flags[flag] !== undefined);
  if (flags.sessionId !== undefined) return { session: findSession(store, flags.sessionId, caller?.scope).id };
  if (was && !anew) return was;
  if (caller?.sessionId && !anew) return { session: caller.sessionId };
  const named = flags.agent ?? was?.agent ?? (caller && readRun(store, caller.runId)?.title) ?? config.defaultAgent;
  const { name, backend } = chooseAgent(store, config, named, caller?.scope);
  const keepSession = flags.createSessionPerRun ? undefined : (flags.createSession ?? was?.keepSession);
  if (keepSession) requireAbility(backend, 'resume');
  // Another agent may not know the last one's model.
  const { model, reasoningEffort } = { ...(name === was?.agent && was), ...flags };
  requireEffort(backend, reasoningEffort);
  return { agent: name, model, reasoningEffort, keepSession };
}
