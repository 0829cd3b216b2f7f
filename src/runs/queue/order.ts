import type { Config } from '../../config/config.ts';
import type { LaunchSettings } from '../launch.ts';
import type { Scope } from '../scope.ts';
import type { ForkPoint } from '../sessions/records.ts';

/** Work for the daemon. */
export type Order = AgentOrder | CommandOrder;

interface AnyOrder {
  scope: Scope;
  /** Unique: enqueueing it twice adds nothing. */
  orderId?: string;
  triggerId?: string;
  parentRunId?: string;
  /** How many agents stand between this run and a person. Absent: one more than for its parent. */
  depth?: number;
  /** Absent or zero: no limit. */
  timeoutMs?: number;
}

export interface AgentOrder extends AnyOrder {
  kind: 'agent';
  message: string;
  /** `steer` joins a live turn if the agent takes it, and otherwise waits its turn as `queue` does. */
  delivery: 'steer' | 'queue';
  target: Target;
  callbackSessionId?: string;
  /** An ended run whose work this one carries on, with its parent, callback and time limit. */
  continues?: string;
  /** The owner id of a command that waits for the result. */
  waiter?: string;
}

export interface CommandOrder extends AnyOrder {
  kind: 'command';
  title: string;
  /** JSON, for whoever executes it. */
  spec: unknown;
}

export type Target = { session: string; allowDirty?: boolean } | NewSession;

export interface NewSession {
  agent: string;
  model?: string;
  reasoningEffort?: string;
  visible?: boolean;
  launch?: LaunchSettings;
  /** `id` is the new session's, under which the copy of its source is kept already. */
  fork?: { id: string; of: string; point: ForkPoint };
  branch?: string;
  base?: string;
  startsFrom?: string;
  /** A registered checkout, or true for any. */
  workspace?: true | string;
  allowDirty?: boolean;
  permissions?: Config['permissions'];
}
