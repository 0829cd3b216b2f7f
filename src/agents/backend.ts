import type { Agent } from './agent.ts';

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
  ikwid: boolean;
}

/** What is particular to one agent. `createAgent` adds the user's variables, mounts and `init` to it. */
export interface Backend
  extends Pick<Agent, 'program' | 'defaultImage' | 'reports' | 'turn' | 'interactive' | 'logIn'> {
  /** The secret values of the saved login. */
  tokens?(): string[];
  missingLogin?(): string | undefined;
}
