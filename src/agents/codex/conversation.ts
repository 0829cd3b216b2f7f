import manifest from '../../../package.json' with { type: 'json' };
import type { AgentEvent, Converse, TurnResult } from '../agent.ts';
import { LONGEST_RETRY_MS } from '../faults.ts';
import { type Fields, fields, jsonConversation, text } from '../json-lines.ts';
import { describeError, failure } from './failure.ts';
import { finishedItem, startedItem } from './items.ts';
import { Meter } from './meter.ts';
import { answerRequest } from './requests.ts';

export interface CodexTurn {
  prompt: string;
  resume?: string;
  /** The workspace, as the run sees it. */
  directory: string;
  ikwid: boolean;
  /** Aborted once the agent is dead. */
  signal: AbortSignal;
}

const CALL = { initialize: 1, thread: 2, turn: 3, interrupt: 4 } as const;

/** JSON-RPC with `codex app-server`. */
export function converseWithCodex({ prompt, resume, directory, ikwid, signal }: CodexTurn): Converse {
  return (stdin) => {
    const send = (message: Fields): void => stdin.write(`${JSON.stringify(message)}\n`);
    const seen: { threadId?: string; summary: string; limits?: Fields; retried?: Fields } = {
      summary: '',
    };
    const meter = new Meter();
    let patience: NodeJS.Timeout | undefined;
    signal.addEventListener('abort', () => clearTimeout(patience));

    const end = (result: TurnResult): AgentEvent[] => [{ type: 'end', result: { ...result, usage: meter.usage } }];

    function onReply({ id, result, error }: Fields): AgentEvent[] {
      if (error && id !== CALL.interrupt) return end(failure(fields(error)));
      if (id === CALL.initialize) {
        send({ method: 'initialized' });
        // A thread started with a directory and write access marks the repository trusted, and runs its MCP servers.
        const thread = resume
          ? { method: 'thread/resume', params: { threadId: resume, excludeTurns: true, cwd: directory } }
          : { method: 'thread/start', params: { sandbox: 'read-only' } };
        send({ id: CALL.thread, ...thread });
      }
      if (id !== CALL.thread) return [];
      seen.threadId = text(fields(fields(result).thread).id);
      const params = {
        threadId: seen.threadId,
        input: [{ type: 'text', text: prompt }],
        // Under `never`, Codex refuses a command such as `rm -rf` instead of running it.
        approvalPolicy: 'on-request',
        approvalsReviewer: 'user',
        sandboxPolicy: { type: 'dangerFullAccess' },
      };
      send({ id: CALL.turn, method: 'turn/start', params });
      return [{ type: 'session', id: seen.threadId }];
    }

    function awaitRetry({ error, threadId, turnId }: Fields): AgentEvent[] {
      seen.retried = fields(error);
      const interrupt = { id: CALL.interrupt, method: 'turn/interrupt', params: { threadId, turnId: text(turnId) } };
      patience = setTimeout(() => send(interrupt), LONGEST_RETRY_MS).unref();
      return [{ type: 'notice', text: describeError(seen.retried) }];
    }

    function onNotification(method: string, params: Fields): AgentEvent[] {
      if (method === 'turn/started') meter.onTurnStarted();
      if (method === 'thread/tokenUsage/updated') return meter.onUpdate(params);
      // Subagents have threads of their own, whose turns end before ours.
      if (params.threadId !== undefined && params.threadId !== seen.threadId) return [];
      if (/^(item\/|error$|turn\/completed$)/.test(method)) clearTimeout(patience);
      const item = fields(params.item);
      switch (method) {
        case 'item/started':
          seen.retried = undefined;
          return startedItem(item);
        case 'item/completed':
          if (item.type === 'agentMessage') seen.summary = text(item.text);
          return finishedItem(item);
        case 'account/rateLimits/updated':
          seen.limits = fields(params.rateLimits);
          return [];
        case 'error':
          return params.willRetry === true ? awaitRetry(params) : [];
        case 'turn/completed': {
          const { status, error } = fields(params.turn);
          if (status === 'completed') return end({ ok: true, message: seen.summary });
          return end(failure(fields(error ?? seen.retried ?? { message: 'The turn was interrupted.' }), seen.limits));
        }
        default:
          return [];
      }
    }

    send({
      id: CALL.initialize,
      method: 'initialize',
      params: { clientInfo: { name: 'vp', version: manifest.version } },
    });
    return jsonConversation((message) => {
      const { id, method } = message;
      const hasId = typeof id === 'number' || typeof id === 'string';
      if (typeof method !== 'string') return hasId ? onReply(message) : [];
      if (!hasId) return onNotification(method, fields(message.params));
      const { reply, events = [] } = answerRequest(method, fields(message.params), ikwid);
      send({ id, ...reply });
      return events;
    });
  };
}
