import type { Setup, Turn } from '../backend.ts';
import type { Fields } from '../json-lines.ts';

export interface CodexTurn
  extends Pick<Turn, 'prompt' | 'resume' | 'forkFrom' | 'briefing' | 'person' | 'signal'>,
    Pick<Setup, 'model' | 'reasoningEffort' | 'ikwid'> {
  /** The workspace, as the run sees it. */
  directory: string;
}

export function threadCall({ resume, forkFrom, directory, briefing }: CodexTurn): Fields {
  const developerInstructions = briefing;
  // A thread started with a directory and write access marks the repository trusted, and runs its MCP servers.
  if (!resume) return { method: 'thread/start', params: { sandbox: 'read-only', developerInstructions } };
  const params = { threadId: resume, excludeTurns: true, cwd: directory, developerInstructions };
  return { method: forkFrom ? 'thread/fork' : 'thread/resume', params };
}

export function turnCall({ prompt, person, model, reasoningEffort }: CodexTurn, threadId: string): Fields {
  const params = {
    threadId,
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
