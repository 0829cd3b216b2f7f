import type { AgentEvent, Converse, Steered, TurnResult } from '../agent.ts';
import { type Deciders, NOBODY_TO_ASK } from '../approvals.ts';
import type { Turn } from '../backend.ts';
import { amount, type Fields, fields, jsonConversation, list, replyWith, text } from '../json-lines.ts';
import { Steers } from '../steers.ts';
import { toolEvent } from '../tools.ts';
import { Meter } from './meter.ts';
import { answerRequest } from './requests.ts';
import { type Signs, turnResult } from './result.ts';

export interface ClaudeTurn extends Pick<Turn, 'prompt' | 'person' | 'signal'> {
  ikwid: boolean;
  /** Whether the session's totals start above zero. */
  resumed: boolean;
  answer?(deciders: Deciders, request: Fields): Promise<Fields | undefined>;
}

// An idle agent takes a message up at once. One that does not must not hold its slot for good.
const RECEIPT_MS = 30_000;

/** Claude Code's stream-json, both ways. */
export function converseWithClaude(turn: ClaudeTurn): Converse {
  const { prompt, person, ikwid, answer = answerRequest } = turn;
  return (stdin, tell) => {
    const send = (message: Fields): void => stdin.write(`${JSON.stringify(message)}\n`);
    const say = (message: string, uuid?: string): void =>
      send({ type: 'user', uuid, message: { role: 'user', content: asText(message) } });
    const signs: Signs = {};
    const meter = new Meter(send, turn.resumed);
    const steers = new Steers(turn.signal);
    let held: TurnResult | undefined;
    let patience: NodeJS.Timeout | undefined;

    function onRequest(id: string, request: Fields): void {
      const reply = (body: Fields): void => send({ type: 'control_response', response: { request_id: id, ...body } });
      replyWith(
        answer({ ikwid, person, tell }, request),
        (response) => reply({ subtype: 'success', response }),
        () => reply({ subtype: 'error', error: NOBODY_TO_ASK }),
      );
    }

    /** A message that came too late for one result gets another, and the two are one turn. */
    function onResult(result: TurnResult): AgentEvent[] {
      const messages = [held?.ok && result.ok && held.message, result.message];
      held = { ...result, message: messages.filter(Boolean).join('\n\n') };
      if (!steers.waiting) return end();
      patience = setTimeout(() => end('unknown').forEach(tell), RECEIPT_MS).unref();
      return [];
    }

    function end(fate?: Steered): AgentEvent[] {
      steers.close(fate);
      return held ? [{ type: 'end', result: held }] : [];
    }

    function handle(event: Fields): AgentEvent[] {
      if (event.type === 'user' || event.type === 'result') clearTimeout(patience);
      const blocks = list(fields(event.message).content).map(fields);
      switch (event.type) {
        case 'system':
          return systemEvents(event);
        case 'assistant':
          if (!event.parent_tool_use_id) signs.errorKind = text(event.error);
          return [...blocks.flatMap(spokenEvents), ...meter.onMessage(fields(event.message))];
        case 'stream_event':
          return meter.onStreamEvent(event);
        case 'control_response':
          return meter.onAnswer(fields(event.response));
        case 'user':
          steers.settle(text(event.uuid), 'taken');
          return blocks.filter((block) => block.type === 'tool_result').map(toolResult);
        case 'rate_limit_event':
          signs.window = fields(event.rate_limit_info);
          return [];
        case 'control_request':
          onRequest(text(event.request_id), fields(event.request));
          return [];
        case 'result':
          return onResult(turnResult(event, signs, meter.total(event)));
        default:
          return [];
      }
    }

    say(prompt);
    return {
      ...jsonConversation(handle),
      steer: (message) => steers.add((id) => say(message, id)),
      finish() {
        clearTimeout(patience);
        // It left without reading the late message, so the result that was held for it stands.
        if (steers.waiting) return end();
        steers.close();
        return [];
      },
    };
  };
}

/** Claude Code would run a message such as `/clear` as one of its own commands. */
function asText(message: string): string {
  return message.replace(/^\s*\//, 'Message: /');
}

function systemEvents(event: Fields): AgentEvent[] {
  const id = text(event.session_id);
  if (event.subtype === 'init' && id) return [{ type: 'session', id }];
  if (event.subtype !== 'api_retry') return [];
  const retry = `${amount(event.attempt)} of ${amount(event.max_retries)}`;
  return [{ type: 'notice', text: `The model request failed (${text(event.error)}); retry ${retry}.` }];
}

function spokenEvents(block: Fields): AgentEvent[] {
  if (block.type === 'text') return [{ type: 'text', text: text(block.text) }];
  return block.type === 'tool_use' ? [toolEvent(block.name, block.input)] : [];
}

function toolResult({ content, is_error }: Fields): AgentEvent {
  const parts = [text(content), ...list(content).map((part) => text(fields(part).text))];
  return { type: 'tool-result', text: parts.filter(Boolean).join('\n'), failed: is_error === true };
}
