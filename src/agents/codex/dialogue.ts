import type { Steered } from '../agent.ts';
import { answersTo, type Deciders, NOBODY_TO_ASK } from '../approvals.ts';
import { type Fields, fields, list, text } from '../json-lines.ts';
import { Steers } from '../steers.ts';

export interface Calls {
  steer(turnId: string, id: string, message: string): void;
  startTurn(id: string, message: string): void;
}

/** What is said to Codex after the prompt. If its turn ends too soon for any of that, another follows as part of ours. */
export class Dialogue {
  readonly #calls: Calls;
  readonly #steers: Steers;
  readonly #unread = new Map<string, string>();
  #turnId: string | undefined;
  /** The message that the newest turn was started with. */
  #opener: string | undefined;
  #idle = false;
  #unanswered = false;
  #openQuestions = 0;

  constructor(calls: Calls, signal: AbortSignal) {
    this.#calls = calls;
    this.#steers = new Steers(signal);
  }

  steer(message: string): Promise<Steered> {
    return this.#steers.add((id) => {
      this.#unread.set(id, message);
      if (this.#turnId) this.#calls.steer(this.#turnId, id, message);
      else if (this.#idle) this.#start(id, message);
    });
  }

  /** Its newer models ask without waiting, and expect the answer as a message. */
  async ask(deciders: Deciders, questions: unknown[]): Promise<void> {
    const form = questions.map(fields).map(({ title, options }) => ({
      question: title,
      options: list(options).map((label) => ({ label })),
    }));
    this.#openQuestions++;
    const given = await answersTo(deciders, form);
    this.#openQuestions--;
    const lines = given.map(
      ([{ question }, answer = NOBODY_TO_ASK]) => `You asked: ${text(question)}\nAnswer: ${answer}`,
    );
    void this.steer(lines.join('\n\n'));
  }

  onTurnStarted(turnId: string): void {
    this.#turnId = turnId;
    for (const [id, message] of this.#unread) if (id !== this.#opener) this.#calls.steer(turnId, id, message);
  }

  onItem({ type, clientId }: Fields): void {
    const id = text(clientId);
    if (type !== 'userMessage') this.#unanswered = false;
    else if (this.#unread.delete(id)) {
      this.#steers.settle(id, 'taken');
      this.#unanswered = id !== this.#opener;
    }
  }

  /** Called when a turn has completed. False if nothing is owed either way. */
  goesOn(): boolean {
    this.#turnId = undefined;
    this.#idle = true;
    // An opener that it passed over, as a hook can make it do, is not sent for ever.
    if (this.#unread.delete(this.#opener ?? '')) this.#steers.settle(this.#opener ?? '', 'unknown');
    const [next] = this.#unread;
    if (next) this.#start(...next);
    else if (this.#unanswered) this.#start(crypto.randomUUID(), 'Answer the last message.');
    return !this.#idle || this.#openQuestions > 0;
  }

  close(): void {
    this.#steers.close();
  }

  #start(id: string, message: string): void {
    this.#opener = id;
    this.#idle = false;
    this.#unanswered = false;
    this.#calls.startTurn(id, message);
  }
}
