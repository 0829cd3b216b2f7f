import type { AgentEvent, Usage } from '../agent.ts';
import { amount, type Fields, fields, text } from '../json-lines.ts';
import { addUsage, NO_USAGE, usageSince } from '../usage.ts';

const BASELINE = 'get_usage';
// It answers in rounded text, but unlike `get_usage` it asks no server, so it can be asked after every reply.
const COST = 'get_session_cost';

/** One turn's share of Claude Code's totals, which run over the whole session. */
export class Meter {
  readonly #send: (message: Fields) => void;
  readonly #replies = new Map<string, Usage>();
  #before = NO_USAGE;
  #turn = NO_USAGE;

  /** Make it before the prompt is sent. Only Claude Code knows what it restored: a killed turn may be missing. */
  constructor(send: (message: Fields) => void, resumed: boolean) {
    this.#send = send;
    if (resumed) this.#ask(BASELINE, { skip_behaviors: true });
  }

  /** Counts a model reply, of which each block repeats the figures from its start. */
  onMessage({ id, usage }: Fields): AgentEvent[] {
    if (!usage || this.#replies.has(text(id))) return [];
    const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = fields(usage);
    const cachedTokens = amount(cache_read_input_tokens);
    const inputTokens = amount(input_tokens) + amount(cache_creation_input_tokens) + cachedTokens;
    const reply = { inputTokens, cachedTokens, outputTokens: amount(output_tokens) };
    this.#replies.set(text(id), reply);
    return this.#gain(reply);
  }

  /** Only a reply's last delta has its real output count. */
  onStreamEvent({ event, api_message_id }: Fields): AgentEvent[] {
    const { type, message, usage } = fields(event);
    if (type === 'message_start') return this.onMessage(fields(message));
    const reply = type === 'message_delta' && this.#replies.get(text(api_message_id));
    if (!reply) return [];
    this.#ask(COST);
    const whole = { ...reply, outputTokens: amount(fields(usage).output_tokens) };
    this.#replies.set(text(api_message_id), whole);
    return this.#gain(usageSince(reply, whole));
  }

  onAnswer({ request_id, response }: Fields): AgentEvent[] {
    const { session, text: summary } = fields(response);
    if (request_id === BASELINE) this.#before = totalOf(fields(session).model_usage, fields(session).total_cost_usd);
    const dollars = request_id === COST && /cost: +\$(\d+\.\d+)/.exec(text(summary))?.[1];
    if (!dollars) return [];
    this.#turn = { ...this.#turn, costUsd: Math.max(0, Number(dollars) - amount(this.#before.costUsd)) };
    return [{ type: 'usage', usage: this.#turn }];
  }

  /** The result's own `usage` is per turn, but leaves out subagents and the reply that broke a budget. */
  total({ modelUsage, total_cost_usd }: Fields): Usage | undefined {
    return modelUsage ? usageSince(this.#before, totalOf(modelUsage, total_cost_usd)) : undefined;
  }

  #gain(more: Usage): AgentEvent[] {
    this.#turn = addUsage(this.#turn, more);
    return [{ type: 'usage', usage: this.#turn }];
  }

  #ask(subtype: string, more?: Fields): void {
    this.#send({ type: 'control_request', request_id: subtype, request: { subtype, ...more } });
  }
}

function totalOf(byModel: unknown, cost: unknown): Usage {
  const models = Object.values(fields(byModel)).map(fields);
  const total = (key: string): number => models.reduce((sum, model) => sum + amount(model[key]), 0);
  const cachedTokens = total('cacheReadInputTokens');
  return {
    inputTokens: total('inputTokens') + total('cacheCreationInputTokens') + cachedTokens,
    cachedTokens,
    outputTokens: total('outputTokens'),
    costUsd: amount(cost),
  };
}
