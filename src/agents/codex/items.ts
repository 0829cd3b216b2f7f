import type { AgentEvent } from '../agent.ts';
import { type Fields, fields, list, text } from '../json-lines.ts';

export function startedItem(item: Fields): AgentEvent[] {
  const tool = (name: string, detail: string): AgentEvent[] => [{ type: 'tool', name, detail }];
  switch (item.type) {
    case 'commandExecution':
      return tool('Shell', text(item.command));
    case 'fileChange':
      return tool('Edit', filesIn(item).replaceAll('\n', ', '));
    case 'mcpToolCall':
      return tool(`${text(item.server)}.${text(item.tool)}`, '');
    case 'webSearch':
      return tool('WebSearch', text(item.query));
    default:
      return [];
  }
}

export function finishedItem(item: Fields): AgentEvent[] {
  const result = (output: string): AgentEvent[] => [
    { type: 'tool-result', text: output, failed: item.status !== 'completed' },
  ];
  switch (item.type) {
    case 'agentMessage':
      return [{ type: 'text', text: text(item.text) }];
    case 'commandExecution':
      return result(text(item.aggregatedOutput));
    case 'fileChange':
      return result('');
    case 'mcpToolCall':
      return result(text(fields(item.error).message) || pluck(fields(item.result).content, 'text').join('\n'));
    default:
      return [];
  }
}

/** One a line, so that no rule for one path covers the others. */
export function filesIn({ changes }: Fields): string {
  const paths = list(changes).flatMap((change) => [fields(change).path, fields(fields(change).kind).move_path]);
  return paths.map(text).filter(Boolean).join('\n');
}

function pluck(entries: unknown, key: string): string[] {
  return list(entries).map((entry) => text(fields(entry)[key]));
}
