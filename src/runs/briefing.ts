import { enabledAgents } from '../agents/presets/choose.ts';
import type { Config } from '../config/config.ts';
import type { Store } from '../store/store.ts';
import { oneLine } from '../text/plain.ts';
import { explainReferences } from './queue/text.ts';
import type { Scope } from './scope.ts';

export interface BriefingRequest {
  store: Store;
  config: Config;
  scope: Scope;
  /** Absent for a card's agent, which has no session that a result could come back to. */
  sessionId?: string;
  /** A text whose references are explained too. */
  message?: string;
}

const MOST_AGENTS = 50;

const IN_A_SESSION = [
  '`vp task create AGENT "MESSAGE"` delegates to a new session and returns at once. Its result comes back to you as a message, so end your turn and do not poll. With `--sync` it waits and prints the result.',
  '`vp task create --fork-self "MESSAGE"` starts a copy of this conversation. `--session-id ID` writes to a session, steering its live turn unless you add `--queue`.',
  '`vp task list --current-session`, `vp task status|logs|cancel ID`; `vp session list|show|update|send-now`, `vp session queue list|remove`.',
];
const ON_A_CARD = [
  '`vp task create AGENT "MESSAGE" --sync` delegates to a new session, waits, and prints the result. If your shell gives up on it, wait again with `vp task logs ID --follow`.',
  '`vp task create --fork-self "MESSAGE" --sync` does the same with a copy of this conversation.',
  '`vp task list --current-session`, `vp task status|logs|cancel ID`; `vp session list|show`.',
];
const EVERYWHERE = [
  '`vp schedule add` runs a message or command later or repeatedly. `vp watch add` wakes an agent when a command reports an event.',
  '`vp agent list|show|create`, `vp status`, `vp query --sql "…"`. Each command has `--help`.',
];

/** What an agent is told of its session, the other agents and vp's commands. */
export function briefingFor({ store, config, scope, sessionId, message = '' }: BriefingRequest): string {
  const agents = enabledAgents(store, config, scope)
    .filter(({ name }) => name !== 'stub')
    .slice(0, MOST_AGENTS)
    .map(({ name, backend, description }) =>
      [`- ${name}`, name !== backend && ` (${backend})`, description && `: ${oneLine(description)}`]
        .filter(Boolean)
        .join(''),
    );
  return [
    `You run under vp, in the project ${scope.project}.${sessionId ? ` Your session id is ${sessionId}. Your last words are the result of your turn.` : ''}`,
    'All that you start ends with your turn, so never use nohup or `&`. To schedule work, repeat it, start it on an event or hand it to another agent, use the `vp` command in your shell:',
    [...(sessionId ? IN_A_SESSION : ON_A_CARD), ...EVERYWHERE].map((line) => `- ${line}`).join('\n'),
    "A session that you start gets its own branch, from yours as it was last saved. Yours is saved when your turn ends, so a fork or a session that you wait for lacks this turn's changes. Its result names its last commit, which you can `git show` or `git merge`.",
    `Enabled agents:\n${agents.join('\n')}`,
    'In a message, `@<NAME>` points at an agent and `#<ID>` at a session. Without the brackets they are ordinary text.',
    explainReferences(store, config, scope, message),
  ]
    .filter(Boolean)
    .join('\n\n');
}
