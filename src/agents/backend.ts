import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Agent, TurnRequest } from './agent.ts';

/** What the user chose, checked and merged. */
export interface Setup {
  name: string;
  /** From the config; replaces a built-in agent's program. */
  command?: string[];
  profile: string;
  /** The profile's folder for this agent. It may not exist yet. */
  loginDirectory: string;
  /** From the config and `-e`. */
  env: Record<string, string>;
  provider?: { baseUrl: string; key?: string };
  model?: string;
  reasoningEffort?: string;
  ikwid: boolean;
}

export interface Turn extends TurnRequest {
  /** Aborted once the agent is dead. */
  signal: AbortSignal;
}

/** What is particular to one agent. `createAgent` adds the user's variables, mounts and `init` to it. */
export interface Backend extends Pick<Agent, 'program' | 'defaultImage' | 'reports' | 'interactive' | 'logIn'> {
  turn(turn: Turn, sandbox: Sandbox): ReturnType<Agent['turn']>;
  /** The secret values of the saved login. */
  tokens?(): string[];
  missingLogin?(): string | undefined;
}
