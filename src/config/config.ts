export const SANDBOX_KINDS = ['bubblewrap', 'podman', 'docker', 'none'] as const;

export type SandboxKind = (typeof SANDBOX_KINDS)[number];

/** A host file or folder, and where a sandbox sees it. Both paths are absolute. */
export interface Mount {
  source: string;
  target: string;
  writable: boolean;
}

/** The settings in force, after defaults, the user's file, the repository's file and the environment. */
export interface Config {
  board: { url?: string; token?: string };
  profile: string;
  /** `default_agent`: what `vp run` starts when no agent is named. */
  defaultAgent: string;
  sandbox: SandboxKind | 'auto';
  /** `none`, `host` or a container network's name. Absent: outbound only, with a loopback of its own. */
  network?: string;
  /** Ports on this machine's loopback that runs may reach. */
  hostPorts: number[];
  /** Git remotes that a worker may keep a clone of. */
  allowedRemotes: string[];
  /** Limits of a container. */
  limits: { memory: string; processes: number };
  /** Read these two through `configuredCommand`, which keeps a repository's command off the host. */
  setup?: string;
  verify?: string;
  /** The repository's file, for each of the two that came from there. */
  setByRepository: { setup?: string; verify?: string };
  /** Patterns for untracked files of the checkout that each worktree gets too. */
  copy: string[];
  /** From `repositories`, for this repository. */
  grants: Record<Phase, Grant>;
  verifyOn: 'sandbox' | 'host';
  sessionExitSeconds: number;
  idleSeconds: number;
  permissions: 'auto' | 'ask';
  answerSeconds: number;
  delegation: { depth: number; fanOut: number };
  daemon: { jobs: number };
  notify: { command?: string; webhook?: string };
  logs: { keepDays: number; totalMegabytes: number; runMegabytes: number };
  agents: Record<string, AgentConfig>;
  providers: Record<string, ProviderConfig>;
}

export interface AgentConfig {
  /** For a built-in agent, replaces its program. For any other name, defines the agent. */
  command?: string[];
  image?: string;
  /** False turns the repository's overlay off for this agent. */
  overlay: boolean;
  model?: string;
  env: Record<string, string>;
  /** From both `mounts` and `volumes`. */
  mounts: Mount[];
  /** Shell commands run in the sandbox before the agent. */
  init: string[];
}

export interface ProviderConfig {
  baseUrl: string;
  /** The variable in the worker's environment that holds the key. */
  keyEnv?: string;
  model?: string;
}

export type Phase = 'setup' | 'agent' | 'verify';

export interface Grant {
  env: Record<string, string>;
  mounts: Mount[];
  /** Variable to `env:NAME` or `file:PATH`. */
  secrets: Record<string, string>;
}
