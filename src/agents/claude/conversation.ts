import type { AgentEvent, Converse } from '../agent.ts';
import { askedNotice, NOBODY_TO_APPROVE, NOBODY_TO_ASK, refusedNotice } from '../approvals.ts';
import { amount, type Fields, fields, jsonConversation, list, text } from '../json-lines.ts';
import { toolEvent } from '../tools.ts';
import { Meter } from './meter.ts';
import { type Signs, turnResult } from './result.ts';

// Tools whose effects stay in the sandbox, or that only read.
const CONFINED_TOOL =
  /^(Bash|Monitor|Read|Glob|Grep|Write|(Multi|Notebook)?Edit|Web(Fetch|Search)|Skill|Task|Agent|(Enter|Exit)PlanMode)$/;

/** Claude Code's stream-json, both ways. */
export function converseWithClaude(prompt: string, ikwid: boolean, resumed = false): Converse {
  return (stdin) => {
    const send = (message: Fields): void => stdin.write(`${JSON.stringify(message)}\n`);
    const signs: Signs = {};
    const meter = new Meter(send, resumed);

    function answer(id: string, request: Fields): AgentEvent[] {
      const reply = (body: Fields): void => send({ type: 'control_response', response: { request_id: id, ...body } });
      if (request.subtype !== 'can_use_tool') {
        reply({ subtype: 'error', error: NOBODY_TO_ASK });
        return [];
      }
      const tool = text(request.tool_name);
      const asks = tool === 'AskUserQuestion';
      if (!asks && (ikwid || CONFINED_TOOL.test(tool))) {
        reply({ subtype: 'success', response: { behavior: 'allow', updatedInput: request.input } });
        return [];
      }
      reply({ subtype: 'success', response: { behavior: 'deny', message: asks ? NOBODY_TO_ASK : NOBODY_TO_APPROVE } });
      return [asks ? askedNotice(fields(request.input).questions) : refusedNotice(tool)];
    }

    send({ type: 'user', message: { role: 'user', content: prompt } });
    return jsonConversation((event) => {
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
          return blocks.filter((block) => block.type === 'tool_result').map(toolResult);
        case 'rate_limit_event':
          signs.window = fields(event.rate_limit_info);
          return [];
        case 'control_request':
          return answer(text(event.request_id), fields(event.request));
        case 'result':
          return [{ type: 'end', result: turnResult(event, signs, meter.total(event)) }];
        default:
          return [];
      }
    });
  };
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
