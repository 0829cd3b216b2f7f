import type { Mount } from '../config/config.ts';
import type { Exit, Sandbox } from '../sandbox/sandbox.ts';

/** A backend, set up with its profile, provider, model and environment. */
export interface Agent {
  /** The backend's name. */
  readonly name: string;
  /** The named agent that it was made from, if any. */
  readonly preset?: string;
  readonly can: Abilities;
  /** What must be installed in the sandbox. */
  readonly program: string;
  /** The image to use in a container when the config names none. */
  readonly defaultImage: string | undefined;
  /** What it says of its usage: tokens alone, or their cost too. */
  readonly reports?: 'tokens' | 'cost';
  /** The user's variables and mounts, without logins and model keys. Setup and verify get these too. */
  readonly shared: { env: Record<string, string>; mounts: Mount[] };
  /** Values that must not reach a transcript or report. Read anew for each run, since logins refresh. */
  secrets(): string[];
  /** Why a run could not authenticate, with the fix; undefined when a login is present or none is needed. */
  missingLogin(): string | undefined;
  /** Changes whenever the login does, and reveals nothing of it. */
  loginStamp(): string;
  /** A headless turn. */
  turn(request: TurnRequest, sandbox: Sandbox): Promise<Invocation & { converse: Converse }>;
  /** The agent's own terminal interface, with `args` added. */
  interactive(request: SessionPlace & { args: string[] }, sandbox: Sandbox): Promise<Invocation>;
  /** The agent's own login dialogue, which needs no browser on this machine. Absent when it keeps no login. */
  logIn?(place: SessionPlace, sandbox: Sandbox): Promise<Invocation>;
}

export interface Abilities {
  resume: boolean;
  fork: boolean;
  steer: boolean;
  /** Whether its tool approvals can be put to a person. */
  permit: boolean;
}

export interface SessionPlace {
  /** A private host folder for this conversation alone. The adapter creates it, and keeps native history there. */
  sessionDirectory: string;
  /** The host folder that the agent works in. */
  workspace: string;
}

export interface TurnRequest extends SessionPlace {
  prompt: string;
  /** The native id from an earlier turn in the same session directory. */
  resume?: string;
  /** The most that this turn may cost. Only an agent that can stop itself heeds it. */
  budgetUsd?: number;
  /** Branches from `resume`, whose session directory this is, and leaves that session as it was. */
  forkFrom?: string;
  /** Added to the system prompt, or to the prompt where there is none. */
  briefing?: string;
  tools?: RunTools;
  /** Without one, the agent is told to decide for itself. */
  person?: Person;
}

/** Our stdio MCP server, as the run sees it. */
export interface RunTools {
  command: string[];
  /** The path of a file in the format of `.mcp.json` that names this server alone, as `vp`. */
  config: string;
  /** The names of the run's variables that the server needs. */
  variables: string[];
  /** Calls a tool from the host, which spares the stub a process. */
  call(name: string, input: Record<string, unknown>): Promise<{ text: string; failed: boolean }>;
}

export interface Person {
  /** Undefined when no answer came. */
  ask(question: { text: string; choices?: string[] }): Promise<string | undefined>;
  /** Present only when every tool approval is the person's to give. */
  permit?(request: { tool: string; detail: string }): Promise<{ allow: boolean; message?: string }>;
}

export interface Invocation {
  command: string[];
  env: Record<string, string>;
  mounts: Mount[];
  hostPorts: number[];
  /** Called once the agent is dead. */
  cleanUp(): Promise<void>;
}

/** Opens the conversation on the agent's stdin, and returns the reader of its output. `tell` is for an event that no line causes. */
export type Converse = (
  stdin: { write(text: string): void; end(): void },
  tell: (event: AgentEvent) => void,
) => Conversation;

export interface Conversation {
  /** True when stdout is a protocol, in which a turn has an `end`. Otherwise it is plain text, and the exit code is the result. */
  readonly structured: boolean;
  /** Never throws, whatever the line holds. */
  read(line: string): AgentEvent[];
  /** Reads a line of stderr. Without it, stderr is plain text. */
  readError?(line: string): AgentEvent[];
  /** Called once the agent is dead and its output read, for a result that rests on how it left. */
  finish?(exit: Exit): AgentEvent[];
  /** Adds a message to the live turn, which then does not end before the agent has answered it. Never rejects. */
  steer?(text: string): Promise<Steered>;
}

/** `taken` once the agent has read the message. After `refused` it never will, so the message can be sent again. */
export type Steered = 'taken' | 'refused' | 'unknown';

export type AgentEvent =
  | { type: 'session'; id: string }
  | { type: 'text'; text: string }
  | { type: 'tool'; name: string; detail: string }
  | { type: 'tool-result'; text: string; failed: boolean }
  | { type: 'notice'; text: string }
  /** What this turn has used so far. Each replaces the one before, and the result's figure replaces them all. */
  | { type: 'usage'; usage: Usage }
  | { type: 'end'; result: TurnResult };

export interface TurnResult {
  ok: boolean;
  /** The agent's last words: its summary, or its error. */
  message: string;
  /** Set when the turn failed for a reason that is not the card's. */
  fault?: AgentFault;
  /** What this turn used, without the session's earlier turns, where the agent says. */
  usage?: Usage;
}

export type AgentFault =
  /** `resetsAt` is in epoch milliseconds. */
  | { kind: 'usage-limit'; resetsAt?: number }
  | { kind: 'login' | 'credit' | 'provider' }
  /** The agent never got going: one of the config's `init` commands failed, or its program did. */
  | { kind: 'init' }
  /** The agent stopped itself at `budgetUsd`. */
  | { kind: 'budget' }
  /** The session to resume is unknown; a new one would work. */
  | { kind: 'session-lost' };

export interface Usage {
  /** All that the model read, cached or not. */
  inputTokens: number;
  /** The part of `inputTokens` that came from the provider's cache, at a fraction of the price. */
  cachedTokens?: number;
  /** Reasoning included. */
  outputTokens: number;
  /** The agent's own estimate. Absent when it makes none. */
  costUsd?: number;
}
