import type { Config } from '../config/config.ts';

/** The flags of every command that starts an agent. */
export interface LaunchFlags {
  profile?: string;
  provider?: string;
  model?: string;
  ikwid: boolean;
  env: Record<string, string>;
  network?: string;
  sandbox?: Config['sandbox'];
  /** False after `--no-overlay`. */
  overlay: boolean;
}

/** Flags outrank every other source of a setting. */
export function applyFlags(config: Config, flags: LaunchFlags): Config {
  return {
    ...config,
    profile: flags.profile ?? config.profile,
    sandbox: flags.sandbox ?? config.sandbox,
    network: flags.network ?? config.network,
  };
}
