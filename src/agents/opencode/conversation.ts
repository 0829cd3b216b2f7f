import { plain } from '../../text/plain.ts';
import type { AgentEvent, AgentFault, Converse, Usage } from '../agent.ts';
import { refusedNotice } from '../approvals.ts';
import { faultInError, faultOfStatus } from '../faults.ts';
import { amount, type Fields, fields, jsonConversation, text } from '../json-lines.ts';
import { toolEvent } from '../tools.ts';
import { addUsage, NO_USAGE } from '../usage.ts';
import { RetryWatch } from './retries.ts';

/** `opencode run --format json`, which has no final event: the exit code and the errors before it are the result. */
export function converseWithOpencode(prompt: string): Converse {
  return (stdin, tell) => {
    const seen: { session?: string; summary: string; stepped: boolean; error?: Fields; usage?: Usage } = {
      summary: '',
      stepped: false,
    };
    const failed = (message: string, fault?: AgentFault): AgentEvent => ({
      type: 'end',
      result: { ok: false, message, fault, usage: seen.usage },
    });
    const log = new RetryWatch((message, fault) => tell(failed(message, fault)));

    function eventsOf({ type, part, error }: Fields): AgentEvent[] {
      switch (type) {
        case 'step_start':
          // It recovers from some errors, such as a full context.
          Object.assign(seen, { summary: '', error: undefined });
          return [];
        case 'text':
          seen.summary = text(fields(part).text);
          return [{ type: 'text', text: seen.summary }];
        case 'tool_use':
          return toolEvents(fields(part));
        case 'step_finish':
          seen.stepped = true;
          seen.usage = addUsage(seen.usage ?? NO_USAGE, usageOf(fields(part)));
          return [{ type: 'usage', usage: seen.usage }];
        case 'error':
          seen.error ??= fields(error);
          return [];
        default:
          return [];
      }
    }

    stdin.write(prompt);
    stdin.end();
    return {
      ...jsonConversation((event) => {
        const id = seen.session ? '' : text(event.sessionID);
        seen.session ||= id;
        return [...(id ? [{ type: 'session', id } as const] : []), ...eventsOf(event)];
      }),
      readError(raw) {
        const line = plain(raw);
        const refused = /^! +permission requested: (\S+)/.exec(line)?.[1];
        if (refused) return [refusedNotice(refused)];
        if (line === 'Error: Session not found') return [failed(line, { kind: 'session-lost' })];
        return log.read(line) ?? [{ type: 'text', text: line }];
      },
      finish({ code }) {
        log.stop();
        const { error, summary, stepped, usage } = seen;
        if (!error)
          return code === 0 && stepped ? [{ type: 'end', result: { ok: true, message: summary, usage } }] : [];
        const data = fields(error.data);
        // For a failure of its own, the event only refers to the log.
        const message = (data.ref ? log.lastError : '') || text(data.message) || text(error.name);
        return [failed(message, faultOf(error, message))];
      },
    };
  };
}

function faultOf({ name, data }: Fields, message: string): AgentFault | undefined {
  if (name === 'ProviderAuthError') return { kind: 'login' };
  const { statusCode, isRetryable } = fields(data);
  // Worth retrying, yet with no status: no reply came.
  return faultInError(message) ?? faultOfStatus(amount(statusCode)) ?? (isRetryable ? { kind: 'provider' } : undefined);
}

function toolEvents({ tool, state }: Fields): AgentEvent[] {
  const { input, output, error, status, metadata } = fields(state);
  const failed = status !== 'completed' || amount(fields(metadata).exit) !== 0;
  return [toolEvent(tool, input), { type: 'tool-result', text: text(output) || text(error), failed }];
}

/** A cost of 0 means that it knows no price. */
function usageOf({ tokens, cost }: Fields): Usage {
  const { input, output, reasoning, cache } = fields(tokens);
  const cachedTokens = amount(fields(cache).read);
  return {
    inputTokens: amount(input) + amount(fields(cache).write) + cachedTokens,
    cachedTokens,
    outputTokens: amount(output) + amount(reasoning),
    costUsd: amount(cost) || undefined,
  };
}
