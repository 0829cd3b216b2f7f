// Who decides when an agent asks, and what it is told when nobody does.
import type { AgentEvent, Person } from './agent.ts';
import { type Fields, fields, list, text } from './json-lines.ts';

export const NOBODY_TO_ASK = 'Nobody is available to answer. Decide yourself, and state the decision in your summary.';
export const NOBODY_TO_APPROVE = 'Nobody is available to approve this. Carry on without it.';
const NOT_APPROVED = 'This was not approved. Carry on without it, or say why you cannot.';

export interface Deciders {
  ikwid: boolean;
  person?: Person;
  tell(event: AgentEvent): void;
}

export interface ToolUse {
  tool: string;
  /** Whole, since a person approves exactly what it shows. */
  detail: string;
  /** Its effects stay in the sandbox, or it only reads. */
  confined: boolean;
}

/** Never rejects: an agent waits for its reply. */
export async function decide(
  { ikwid, person, tell }: Deciders,
  { tool, detail, confined }: ToolUse,
): Promise<{ allow: true } | { allow: false; message: string }> {
  if (person?.permit) {
    const verdict = await person.permit({ tool, detail }).catch(() => undefined);
    return verdict?.allow ? { allow: true } : { allow: false, message: verdict?.message || NOT_APPROVED };
  }
  if (ikwid || confined) return { allow: true };
  tell(refusedNotice(tool));
  return { allow: false, message: NOBODY_TO_APPROVE };
}

/** The answers to a form, in the shape that Claude Code and Codex share. They stop at the first that does not come. */
export async function answersTo({ person, tell }: Deciders, form: unknown): Promise<[Fields, string | undefined][]> {
  const questions = list(form).map(fields);
  const answers: string[] = [];
  for (const { question, options } of questions) {
    const answer = await person?.ask(questionOf(text(question), list(options).map(fields))).catch(() => undefined);
    if (answer === undefined) break;
    answers.push(answer);
  }
  if (answers.length < questions.length) tell(askedNotice(questions.slice(answers.length)));
  return questions.map((question, index) => [question, answers[index]]);
}

function questionOf(question: string, options: Fields[]): { text: string; choices?: string[] } {
  const choices = options.map(({ label }) => text(label)).filter(Boolean);
  const meanings = options
    .filter(({ label, description }) => text(description) && description !== label)
    .map(({ label, description }) => `- ${text(label)}: ${text(description)}`);
  return { text: [question, ...meanings].join('\n'), ...(choices.length > 0 && { choices }) };
}

export function askedNotice(questions: Fields[]): AgentEvent {
  const asked = questions.map(({ question }) => text(question));
  return { type: 'notice', text: `The agent asked, and was told to decide for itself: ${asked.join(' ')}` };
}

export function refusedNotice(what: string): AgentEvent {
  return { type: 'notice', text: `Refused ${what}, which may act outside the sandbox. --ikwid allows it.` };
}
