import manifest from '../../../package.json' with { type: 'json' };
import type { AgentEvent, Converse, Steered, TurnResult } from '../agent.ts';
import { NOBODY_TO_APPROVE } from '../approvals.ts';
import { LONGEST_RETRY_MS } from '../faults.ts';
import { type Fields, fields, jsonConversation, replyWith, text } from '../json-lines.ts';
import { Steers } from '../steers.ts';
import { type CodexTurn, threadCall, turnCall } from './calls.ts';
import { describeError, failure } from './failure.ts';
import { filesIn, finishedItem, startedItem } from './items.ts';
import { Meter } from './meter.ts';
import { type Asking, answerRequest } from './requests.ts';

const CALL = { initialize: 1, thread: 2, turn: 3, interrupt: 4 } as const;
const METHOD_NOT_FOUND = -32601;

/** JSON-RPC with `codex app-server`. */
export function converseWithCodex(turn: CodexTurn): Converse {
  const { ikwid, person, signal } = turn;
  return (stdin, tell) => {
    const send = (message: Fields): void => stdin.write(`${JSON.stringify(message)}\n`);
    const seen: { threadId?: string; turnId?: string; summary: string; limits?: Fields; retried?: Fields } = {
      summary: '',
    };
    const meter = new Meter();
    const steers = new Steers(signal);
    const untilStarted: (() => void)[] = [];
    const edits = new Map<string, string>();
    const asking: Asking = {
      ikwid,
      person,
      tell,
      filesOf: (id) => edits.get(id) ?? '',
      explain: (why) => void steer(why),
    };
    let patience: NodeJS.Timeout | undefined;
    signal.addEventListener('abort', () => clearTimeout(patience));

    function end(result: TurnResult): AgentEvent[] {
      steers.close();
      return [{ type: 'end', result: { ...result, usage: meter.usage } }];
    }

    function steer(message: string): Promise<Steered> {
      return steers.add((id) => {
        const input = [{ type: 'text', text: message }];
        const params = (): Fields => ({
          threadId: seen.threadId,
          expectedTurnId: seen.turnId,
          clientUserMessageId: id,
          input,
        });
        const call = (): void => send({ id, method: 'turn/steer', params: params() });
        if (seen.turnId) call();
        else untilStarted.push(call);
      });
    }

    function onReply({ id, result, error }: Fields): AgentEvent[] {
      if (error && typeof id === 'string') steers.settle(id, 'refused');
      else if (error && id !== CALL.interrupt) return end(failure(fields(error)));
      if (id === CALL.initialize) {
        send({ method: 'initialized' });
        send({ id: CALL.thread, ...threadCall(turn) });
      }
      if (id !== CALL.thread) return [];
      seen.threadId = text(fields(fields(result).thread).id);
      send({ id: CALL.turn, ...turnCall(turn, seen.threadId) });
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
      const item = fields(params.item);
      if (method === 'item/started' && item.type === 'fileChange') edits.set(text(item.id), filesIn(item));
      if (method === 'item/completed') edits.delete(text(item.id));
      // Subagents have threads of their own, whose turns end before ours.
      if (params.threadId !== undefined && params.threadId !== seen.threadId) return [];
      if (/^(item\/|error$|turn\/completed$)/.test(method)) clearTimeout(patience);
      switch (method) {
        case 'turn/started':
          seen.turnId = text(fields(params.turn).id);
          for (const call of untilStarted.splice(0)) call();
          return [];
        case 'item/started':
          if (item.type === 'userMessage') steers.settle(text(item.clientId), 'taken');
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
        steers.close();
        return [];
      },
    };
  };
}
