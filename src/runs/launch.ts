import type { Config } from '../config/config.ts';

/** How an agent is started, beyond who it is. What is absent comes from the config at the time. */
export interface LaunchSettings extends Partial<Pick<Config, 'profile' | 'sandbox' | 'network' | 'permissions'>> {
  provider?: string;
  worktreeDir?: string;
  /** It runs without the profile's lock. */
  parallel?: boolean;
  ikwid?: boolean;
  /** False after `--no-overlay`. */
  overlay?: boolean;
  /** Names the file that holds the variables of `-e`, which may be secret and so stay out of the store. */
  variables?: string;
}

export function confinementOf({ profile, sandbox, network, permissions }: LaunchSettings): LaunchSettings {
  return { profile, sandbox, network, permissions };
}

/** What `other` may do that `own` may not, if anything. */
export function extraFreedom(other: LaunchSettings, own: LaunchSettings): string | undefined {
  if (other.sandbox === 'none' && own.sandbox !== 'none') return 'runs without a sandbox';
  if (other.profile !== own.profile) return 'uses another profile';
  if (!isWithin(other.network, own.network)) return 'has a wider network';
  if (other.permissions !== 'ask' && own.permissions === 'ask') return 'does not ask for permissions';
  return other.ikwid && !own.ikwid ? 'skips approvals' : undefined;
}

function isWithin(network: string | undefined, allowed: string | undefined): boolean {
  return network === allowed || network === 'none' || (network === undefined && allowed !== 'none');
}
