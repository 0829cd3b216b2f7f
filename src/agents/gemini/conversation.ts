import type { AgentEvent, Converse, TurnResult, Usage } from '../agent.ts';
import { refusedNotice } from '../approvals.ts';
import { amount, type Fields, fields, jsonConversation, text } from '../json-lines.ts';
import { toolEvent } from '../tools.ts';
import { faultOf } from './failure.ts';

const START_UP_CHATTER = /^(YOLO mode is enabled|Ripgrep is not available|Warning: .*color.* not detected)/;
const LONGEST_TEXT = 1_000_000;

/** Gemini CLI's stream-json. A failure waits for the exit code, which alone has the HTTP status. */
export function converseWithGemini(prompt: string): Converse {
  return (stdin) => {
    const seen: { speech: string; error: string; stderr: string; tool: string; failure?: TurnResult } = {
      speech: '',
      error: '',
      stderr: '',
      tool: '',
    };

    /** Text comes in pieces, and a secret that spans two could not be hidden. */
    function spoken(): AgentEvent[] {
      const said = seen.speech;
      seen.speech = '';
      return said ? [{ type: 'text', text: said }] : [];
    }

    function handle(event: Fields): AgentEvent[] {
      switch (event.type) {
        case 'init':
          return [{ type: 'session', id: text(event.session_id) }];
        case 'message':
          if (event.role === 'assistant') seen.speech += text(event.content);
          return seen.speech.length > LONGEST_TEXT ? spoken() : [];
        case 'tool_use':
          seen.tool = text(event.tool_name);
          return [...spoken(), toolEvent(seen.tool, event.parameters)];
        case 'tool_result': {
          const { type, message } = fields(event.error);
          const refused = seen.tool.startsWith('mcp_') && /^(policy_violation|tool_not_registered)$/.test(text(type));
          return [
            { type: 'tool-result', text: text(event.output) || text(message), failed: event.status !== 'success' },
            ...(refused ? [refusedNotice(seen.tool)] : []),
          ];
        }
        case 'error':
          seen.error = text(event.message);
          return [...spoken(), { type: 'notice', text: seen.error }];
        case 'result': {
          const usage = usageOf(fields(event.stats));
          const result = { ok: true, message: seen.speech, usage };
          if (event.status === 'success') return [...spoken(), { type: 'end', result }];
          seen.failure = { ok: false, message: text(fields(event.error).message) || seen.error, usage };
          return [...spoken(), { type: 'usage', usage }];
        }
        default:
          return [];
      }
    }

    stdin.write(prompt);
    stdin.end();
    return {
      ...jsonConversation(handle),
      readError(line) {
        if (START_UP_CHATTER.test(line)) return [];
        seen.stderr = `${seen.stderr}\n${line}`.slice(-2000);
        return [{ type: 'text', text: line }];
      },
      finish({ code, signal }) {
        const { failure = { ok: false, message: seen.stderr.trim() } } = seen;
        // A status such as 401 gives an exit code that looks like a signal's.
        const fault = signal && !seen.failure ? undefined : faultOf(code, failure.message);
        return [
          ...spoken(),
          ...(seen.failure || fault ? [{ type: 'end', result: { ...failure, fault } } as const] : []),
        ];
      },
    };
  };
}

/** These cover this process alone. `output_tokens` leaves out thinking, which is paid for as output. */
function usageOf({ total_tokens, input_tokens, cached }: Fields): Usage {
  const inputTokens = amount(input_tokens);
  return { inputTokens, cachedTokens: amount(cached), outputTokens: Math.max(0, amount(total_tokens) - inputTokens) };
}
