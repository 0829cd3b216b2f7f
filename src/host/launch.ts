import type { Config } from '../config/config.ts';

/** The flags that override settings. */
export type SandboxFlags = Partial<Pick<Config, 'profile' | 'network' | 'sandbox'>>;

/** The flags of every command that starts an agent. */
export interface LaunchFlags extends SandboxFlags {
  provider?: string;
  model?: string;
  reasoningEffort?: string;
  ikwid: boolean;
  env: Record<string, string>;
  /** False after `--no-overlay`. */
  overlay: boolean;
}

/** Flags outrank every other source of a setting. */
export function applyFlags(config: Config, flags: SandboxFlags): Config {
  return {
    ...config,
    profile: flags.profile ?? config.profile,
    sandbox: flags.sandbox ?? config.sandbox,
    network: flags.network ?? config.network,
  };
}
