import type { AgentEvent } from '../agents/agent.ts';
import { lastLines } from './excerpt.ts';

const LONGEST_TOOL_RESULT = 4000;

/** How an event reads in the transcript. `scrub` comes first, so that no cut can expose half a secret. */
export function transcriptText(event: AgentEvent, scrub: (text: string) => string): string | undefined {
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
