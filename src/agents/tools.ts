import type { AgentEvent } from './agent.ts';
import { fields, text } from './json-lines.ts';

const TELLING_INPUTS = ['command', 'file_path', 'filePath', 'notebook_path', 'pattern', 'url', 'query', 'description'];

/** A tool call, with the one input that says most about it. */
export function toolEvent(name: unknown, input: unknown): AgentEvent {
  const detail = TELLING_INPUTS.map((key) => text(fields(input)[key])).find(Boolean) ?? '';
  return { type: 'tool', name: text(name), detail };
}
