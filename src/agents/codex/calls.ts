import type { Setup, Turn } from '../backend.ts';
import type { Fields } from '../json-lines.ts';

export interface CodexTurn
  extends Pick<Turn, 'prompt' | 'resume' | 'forkFrom' | 'briefing' | 'person' | 'signal'>,
    Pick<Setup, 'model' | 'reasoningEffort' | 'ikwid'> {
  /** The workspace, as the run sees it. */
  directory: string;
  /** The thread was last told another briefing. */
  rebrief?: boolean;
  onStarted?(): void;
}

export function threadCall({ resume, forkFrom, directory, briefing }: CodexTurn): Fields {
  const developerInstructions = briefing;
  // A thread started with a directory and write access marks the repository trusted, and runs its MCP servers.
  if (!resume) return { method: 'thread/start', params: { sandbox: 'read-only', developerInstructions } };
  const params = { threadId: resume, excludeTurns: true, cwd: directory, developerInstructions };
  return { method: forkFrom ? 'thread/fork' : 'thread/resume', params };
}

/** A resumed thread uses new instructions only after its next compaction, so they are added to it as well. */
export function briefingCall({ briefing }: CodexTurn, threadId: string): Fields {
  const text = `These instructions replace the earlier ones of their kind.\n\n${briefing}`;
  const items = [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text }] }];
  return { method: 'thread/inject_items', params: { threadId, items } };
}

export function turnCall(
  { prompt, person, model, reasoningEffort }: CodexTurn,
  threadId: string,
  messageId?: string,
): Fields {
  const params = {
    threadId,
    clientUserMessageId: messageId,
    input: [{ type: 'text', text: prompt }],
    model,
    effort: reasoningEffort,
    // Under `never`, Codex refuses a command such as `rm -rf` instead of running it.
    approvalPolicy: person?.permit ? 'untrusted' : 'on-request',
    approvalsReviewer: 'user',
    sandboxPolicy: { type: 'dangerFullAccess' },
  };
  return { method: 'turn/start', params };
}

export function steerCall(threadId: string, expectedTurnId: string, clientUserMessageId: string, text: string): Fields {
  return {
    method: 'turn/steer',
    params: { threadId, expectedTurnId, clientUserMessageId, input: [{ type: 'text', text }] },
  };
}
