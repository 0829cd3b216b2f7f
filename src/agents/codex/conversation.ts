import manifest from '../../../package.json' with { type: 'json' };
import type { AgentEvent, Converse, Steered, TurnResult } from '../agent.ts';
import { NOBODY_TO_APPROVE } from '../approvals.ts';
import { LONGEST_RETRY_MS } from '../faults.ts';
import { type Fields, fields, jsonConversation, list, replyWith, text } from '../json-lines.ts';
import { briefingCall, type CodexTurn, steerCall, threadCall, turnCall } from './calls.ts';
import { type Calls, Dialogue } from './dialogue.ts';
import { describeError, failure } from './failure.ts';
import { filesIn, finishedItem, startedItem } from './items.ts';
import { Meter } from './meter.ts';
import { type Asking, answerRequest } from './requests.ts';

const CALL = { initialize: 1, thread: 2, turn: 3, interrupt: 4, briefing: 5, laterTurn: 6 } as const;
const METHOD_NOT_FOUND = -32601;

/** JSON-RPC with `codex app-server`. */
export function converseWithCodex(turn: CodexTurn): Converse {
  const { ikwid, person, signal } = turn;
  return (stdin, tell) => {
    const send = (message: Fields): void => stdin.write(`${JSON.stringify(message)}\n`);
    const seen: { threadId: string; summary: string; limits?: Fields; retried?: Fields } = {
      threadId: '',
      summary: '',
    };
    const summaries: string[] = [];
    const meter = new Meter();
    const calls: Calls = {
      // One that comes too late gets an error, and is sent again when the turn has completed.
      steer: (turnId, id, message) => send({ id, ...steerCall(seen.threadId, turnId, id, message) }),
      startTurn: (id, prompt) => send({ id: CALL.laterTurn, ...turnCall({ ...turn, prompt }, seen.threadId, id) }),
    };
    const dialogue = new Dialogue(calls, signal);
    const steer = (message: string): Promise<Steered> => dialogue.steer(message);
    const edits = new Map<string, string>();
    const asking: Asking = { ikwid, person, tell, filesOf: (id) => edits.get(id) ?? '', explain: steer };
    let patience: NodeJS.Timeout | undefined;
    signal.addEventListener('abort', () => clearTimeout(patience));

    function end(result: TurnResult = { ok: true, message: summaries.filter(Boolean).join('\n\n') }): AgentEvent[] {
      dialogue.close();
      return [{ type: 'end', result: { ...result, usage: meter.usage } }];
    }

    function onReply({ id, result, error }: Fields): AgentEvent[] {
      if (typeof id === 'string' || id === CALL.interrupt) return [];
      if (error) return id === CALL.laterTurn ? end() : end(failure(fields(error)));
      if (id === CALL.initialize) {
        send({ method: 'initialized' });
        send({ id: CALL.thread, ...threadCall(turn) });
      }
      if (id === CALL.thread) seen.threadId = text(fields(fields(result).thread).id);
      const { threadId } = seen;
      if (id === CALL.thread && turn.rebrief) send({ id: CALL.briefing, ...briefingCall(turn, threadId) });
      else if (id === CALL.thread || id === CALL.briefing) send({ id: CALL.turn, ...turnCall(turn, threadId) });
      return id === CALL.thread ? [{ type: 'session', id: threadId }] : [];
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
      const item = fields(params.item);
      if (method === 'item/started' && item.type === 'fileChange') edits.set(text(item.id), filesIn(item));
      if (method === 'item/completed') edits.delete(text(item.id));
      // Subagents have threads of their own, whose turns end before ours.
      if (params.threadId !== undefined && params.threadId !== seen.threadId) return [];
      if (/^(item\/|error$|turn\/completed$)/.test(method)) clearTimeout(patience);
      switch (method) {
        case 'turn/started':
          dialogue.onTurnStarted(text(fields(params.turn).id));
          turn.onStarted?.();
          return [];
        case 'item/started':
          dialogue.onItem(item);
          seen.retried = undefined;
          return startedItem(item);
        case 'item/completed':
          if (item.type === 'agentMessage') seen.summary = text(item.text);
          if (list(item.questions).length > 0) void dialogue.ask(asking, list(item.questions));
          return finishedItem(item);
        case 'account/rateLimits/updated':
          seen.limits = fields(params.rateLimits);
          return [];
        case 'error':
          return params.willRetry === true ? awaitRetry(params) : [];
        case 'turn/completed': {
          const { status, error } = fields(params.turn);
          if (status !== 'completed')
            return end(failure(fields(error ?? seen.retried ?? { message: 'The turn was interrupted.' }), seen.limits));
          summaries.push(seen.summary);
          seen.summary = '';
          return dialogue.goesOn() ? [] : end();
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
    const conversation = jsonConversation((message) => {
      const { id, method } = message;
      const hasId = typeof id === 'number' || typeof id === 'string';
      if (typeof method !== 'string') return hasId ? onReply(message) : [];
      if (!hasId) return onNotification(method, fields(message.params));
      replyWith(
        answerRequest(asking, method, fields(message.params)),
        (result) => send({ id, result }),
        () => send({ id, error: { code: METHOD_NOT_FOUND, message: NOBODY_TO_APPROVE } }),
      );
      return [];
    });
    return {
      ...conversation,
      steer,
      finish() {
        dialogue.close();
        return [];
      },
    };
  };
}
