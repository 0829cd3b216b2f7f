import { UserError } from '../errors.ts';
import type { Config } from './config.ts';

/**
 * The setup or verify command to use when no flag gives one. `config` has the other flags folded in.
 * A repository chooses what runs in a sandbox, but only the user chooses what runs on the host.
 */
export function configuredCommand(config: Config, name: 'setup' | 'verify'): string | undefined {
  const file = config.setByRepository[name];
  if (!file || !runsOnHost(config)) return config[name];
  throw new UserError(
    `${file} sets ${name} to "${config[name]}", which would run on this machine with no sandbox. ` +
      `If you trust the command, pass it yourself with --${name}.`,
  );
}

export function runsOnHost({ sandbox, verifyOn }: Config): boolean {
  return sandbox === 'none' || verifyOn === 'host';
}
