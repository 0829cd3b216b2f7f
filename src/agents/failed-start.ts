import type { AgentEvent, Converse } from './agent.ts';
import { faultInError } from './faults.ts';

const LINES_KEPT = 20;
const LONGEST_LINE = 1000;

/** An agent that fails before the first line of its protocol is too old, half installed or misconfigured, whatever the card. */
export function noticeFailedStart(program: string, converse: Converse): Converse {
  return (stdin, tell) => {
    const conversation = converse(stdin, tell);
    if (!conversation.structured) return conversation;
    let begun = false;
    let lines: string[] = [];
    function hear(line: string, events: AgentEvent[]): AgentEvent[] {
      begun ||= events.some(({ type }) => type === 'end');
      // Whole lines only, since half a secret would not be recognised.
      if (!begun && line.trim() && line.length <= LONGEST_LINE) lines = [...lines, line].slice(-LINES_KEPT);
      return events;
    }
    return {
      ...conversation,
      read(line) {
        begun ||= line.startsWith('{');
        return hear(line, conversation.read(line));
      },
      readError: (line) => hear(line, conversation.readError?.(line) ?? [{ type: 'text', text: line }]),
      finish(exit) {
        const events = hear('', conversation.finish?.(exit) ?? []);
        const said = lines.join('\n');
        if (begun || exit.code === 0 || exit.signal || faultInError(said)) return events;
        const message = `${program} exited with code ${exit.code} as it started. Update or reinstall it, or correct its settings. It said: ${said || 'nothing'}`;
        return [...events, { type: 'end', result: { ok: false, message, fault: { kind: 'init' } } }];
      },
    };
  };
}
