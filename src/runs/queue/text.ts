import { enabledAgents } from '../../agents/presets/choose.ts';
import type { Config } from '../../config/config.ts';
import type { Store } from '../../store/store.ts';
import { oneLine } from '../../text/plain.ts';
import { type Scope, sameProject } from '../scope.ts';
import { readSession } from '../sessions/records.ts';
import { inputOf } from './enqueue.ts';

const REPEAT =
  'A turn was interrupted, so you may have had this message before. Check what is done already, and carry on from there.';
const REFERENCE = /([@#])<([\w.-]{1,64})>/g;
const MOST_REFERENCES = 20;

/** What the agent is told for a queued run: its message, and what the references in it point at. */
export function textFor(store: Store, config: Config, scope: Scope, runId: string): string {
  const { message } = inputOf(store, runId);
  const repeated = store.get('SELECT 1 FROM runs WHERE id = ? AND repeats', runId);
  return [repeated && REPEAT, message, explainReferences(store, config, scope, message)].filter(Boolean).join('\n\n');
}

/** Empty when the text has none. Only the bracketed forms are references, and only within the project. */
export function explainReferences(store: Store, config: Config, scope: Scope, text: string): string {
  const lines = new Map<string, string>();
  for (const [reference, mark, name = ''] of text.matchAll(REFERENCE)) {
    if (lines.size >= MOST_REFERENCES) break;
    if (lines.has(reference)) continue;
    const meaning = mark === '@' ? describeAgent(store, config, scope, name) : describeSession(store, scope, name);
    lines.set(reference, `- ${reference} ${meaning}`);
  }
  return lines.size === 0 ? '' : ['References:', ...lines.values()].join('\n');
}

function describeAgent(store: Store, config: Config, scope: Scope, given: string): string {
  const agent = enabledAgents(store, config, scope).find(({ name }) => name.toLowerCase() === given.toLowerCase());
  return agent ? `is an agent. To give it work: vp task create ${agent.name} "MESSAGE"` : 'is not an enabled agent.';
}

function describeSession(store: Store, scope: Scope, id: string): string {
  const session = readSession(store, id.toLowerCase());
  if (!session || !sameProject(session, scope)) return 'is not a session of this project.';
  const about = `is a session of ${session.agent}, ${JSON.stringify(oneLine(session.title))}.`;
  return `${about} To read it: vp session show ${session.id}. To write to it: vp task create --session-id ${session.id} "MESSAGE"`;
}
