// What an unattended agent is told, and what its transcript shows, when it asks for a person.
import type { AgentEvent } from './agent.ts';
import { fields, list, text } from './json-lines.ts';

export const NOBODY_TO_ASK = 'Nobody is available to answer. Decide yourself, and state the decision in your summary.';
export const NOBODY_TO_APPROVE = 'Nobody is available to approve this. Carry on without it.';

export function askedNotice(questions: unknown): AgentEvent {
  const asked = list(questions).map((entry) => text(fields(entry).question));
  return { type: 'notice', text: `The agent asked, and was told to decide for itself: ${asked.join(' ')}` };
}

export function refusedNotice(what: string): AgentEvent {
  return { type: 'notice', text: `Refused ${what}, which may act outside the sandbox. --ikwid allows it.` };
}
