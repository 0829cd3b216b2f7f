import type { LaunchSettings } from '../runs/launch.ts';
import type { Scope } from '../runs/scope.ts';

export type TriggerKind = 'schedule' | 'watch';

/** A schedule or a watch. All that it does is enqueue runs and plan cards. */
export interface Trigger extends Definition {
  id: string;
  kind: TriggerKind;
  name: string;
  scope: Scope;
  /** `failed` is a stop that nobody asked for. */
  state: 'active' | 'paused' | 'failed' | 'finished';
  /** Why it is not active. */
  reason: string | null;
  /** Rises with each change of state or definition. The result of a waiter armed before one counts for nothing. */
  revision: number;
  /** When a schedule is due, or a watch is to be armed. Null while a watch waits for its follow-up or its card. */
  nextAt: string | null;
  /** The end of a watch's lifetime. */
  expiresAt: string | null;
  /** How many of a watch's events have been accepted. */
  deliveries: number;
  /** Failures in a row. */
  streak: number;
  /** The last card that it planned, until that is known to be closed. */
  openCard: string | null;
  /** The run of a watch's latest cycle. */
  waiterRunId: string | null;
  createdAt: string;
}

export interface Definition {
  /** A schedule's times. */
  timing?: Timing;
  /** A watch's rules. */
  waiting?: Waiting;
  /** What a schedule runs, or a watch's waiter. */
  command?: Command;
  /** What follows a tick, a schedule's failed command, or a watch's event. */
  action?: Action;
  /** How its new sessions, and an agent's commands, are confined. */
  launch?: LaunchSettings;
  /** Absent when a person made it. */
  maker?: Maker;
}

export type Timing = { timezone: string } & ({ cron: string; at?: never } | { at: string; cron?: never });

export interface Waiting {
  forever: boolean;
  retryExitCodes: number[];
  retryDelayMs: number;
  /** 0 is none. */
  lifetimeMs: number;
}

export interface Command {
  argv: string[];
  /** As a person reads it. */
  text: string;
  /** 0 is none. */
  timeoutMs: number;
  /** For a person's command. An agent's runs in a sandbox, on a checkout. */
  host?: {
    cwd: string;
    /** The terminal's PATH, since a daemon that the system starts has a short one. */
    path: string | undefined;
  };
}

export type Action = AgentAction | CardAction;

export interface AgentAction {
  kind: 'agent';
  message: string;
  /** The session that is continued. Without one, `agent` starts a new session. */
  session?: string;
  agent?: string;
  model?: string;
  reasoningEffort?: string;
  /** The first new session is continued from then on. */
  keepSession?: boolean;
}

export interface CardAction {
  kind: 'card';
  /** The card's details. */
  message: string;
  title: string;
  labels: string[];
  acceptanceCriteria: string[];
}

/** The agent's run that made a trigger. The trigger's runs count as that run's delegations. */
export interface Maker {
  runId: string;
  sessionId: string | null;
  /** Its backend, whose sandbox, variables and mounts the trigger's commands get. */
  agent: string;
  /** Where its work is, which commands and new sessions start from. */
  branch: string | null;
  /** That of the trigger's runs. */
  depth: number;
  /** The trigger gives work to another session, and so takes one place of the maker's fan-out. */
  delegates: boolean;
}

export function labelOf({ kind, id, name }: Pick<Trigger, 'kind' | 'id' | 'name'>): string {
  return `${kind} ${id} (${name})`;
}

export function iso(ms: number): string {
  return new Date(ms).toISOString();
}
