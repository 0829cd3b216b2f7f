// An agent's output is untrusted, so every field is read through a function that accepts any value.
import type { AgentEvent, Conversation } from './agent.ts';

export type Fields = Record<string, unknown>;

/** A conversation in lines of JSON objects. Other lines become notices, and a turn ends only once. */
export function jsonConversation(handle: (message: Fields) => AgentEvent[]): Conversation {
  let ended = false;
  return {
    structured: true,
    read(line) {
      if (ended || !line.trim()) return [];
      const message = parseFields(line);
      if (!message) return [{ type: 'notice', text: line.startsWith('{"') ? 'Skipped an incomplete event.' : line }];
      try {
        const events = handle(message);
        ended = events.some((event) => event.type === 'end');
        return events;
      } catch (error) {
        // A reply repeats part of its request, which can be nested too deeply to write.
        if (error instanceof RangeError)
          return [{ type: 'notice', text: 'Skipped an event that is nested too deeply.' }];
        throw error;
      }
    },
  };
}

/** Sends the reply to one of the agent's requests, or else refuses it: the agent waits for one or the other. */
export function replyWith(
  answer: Promise<Fields | undefined>,
  send: (result: Fields) => void,
  refuse: () => void,
): void {
  answer.then((result) => (result ? send(result) : refuse())).catch(refuse);
}

export function parseFields(json: string): Fields | undefined {
  try {
    return fields(JSON.parse(json));
  } catch {
    return undefined;
  }
}

export function fields(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function amount(value: unknown): number {
  return typeof value === 'number' && Number.isFinite(value) ? value : 0;
}
