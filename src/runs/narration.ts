import type { AgentEvent } from '../agents/agent.ts';
import type { Scrub } from '../text/redact.ts';
import { Excerpt, lastLines } from './excerpt.ts';
import type { Transcript } from './transcript.ts';

const LONGEST_TOOL_RESULT = 4000;

/** Tells a run's events to its transcript, in one write for all that came together, and keeps an excerpt. */
export class Narration {
  readonly #transcript: Transcript;
  readonly #scrub: Scrub;
  readonly #excerpt = new Excerpt();
  #unwritten: string[] = [];

  constructor(transcript: Transcript, scrub: Scrub) {
    this.#transcript = transcript;
    this.#scrub = scrub;
  }

  /** Returns how the event reads, if it says anything. */
  add(event: AgentEvent): string | undefined {
    const text = transcriptText(event, this.#scrub);
    if (text !== undefined && this.#unwritten.push(text) === 1) queueMicrotask(() => this.#write());
    return text;
  }

  excerpt(): string {
    this.#write();
    return String(this.#excerpt);
  }

  #write(): void {
    if (this.#unwritten.length === 0) return;
    const text = [...this.#unwritten, ''].join('\n');
    this.#unwritten = [];
    this.#excerpt.add(text);
    this.#transcript.write(text);
  }
}

/** How an event reads in the transcript. `scrub` comes first, so that no cut can expose half a secret. */
function transcriptText(event: AgentEvent, scrub: Scrub): string | undefined {
  switch (event.type) {
    case 'text':
      return scrub(event.text);
    case 'tool':
      return scrub(`> ${event.name}: ${event.detail}`);
    case 'tool-result': {
      const text = scrub(event.text).trimEnd();
      const shown =
        text.length > LONGEST_TOOL_RESULT ? `[…]\n${lastLines(text.slice(-LONGEST_TOOL_RESULT), 100)}` : text;
      return shown ? shown.replace(/^/gm, event.failed ? '  ! ' : '  | ') : undefined;
    }
    case 'notice':
      return scrub(`[${event.text}]`);
    case 'end':
      return event.result.ok ? undefined : scrub(`[The turn failed: ${event.result.message}]`);
    case 'session':
    case 'usage':
      return undefined;
  }
}
