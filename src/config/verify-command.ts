import { UserError } from '../errors.ts';
import type { Config } from './config.ts';

/**
 * The verify command to use when no `--verify` is given. `inForce` is the sandbox and verify's place after flags.
 * A repository chooses what runs in a sandbox, but only the user chooses what runs on the host.
 */
export function configuredVerify(
  config: Config,
  inForce: Pick<Config, 'sandbox' | 'verifyOn'> = config,
): string | undefined {
  if (!config.verifyFrom || (inForce.sandbox !== 'none' && inForce.verifyOn !== 'host')) return config.verify;
  throw new UserError(
    `${config.verifyFrom} sets verify to "${config.verify}", which would run on this machine with no sandbox. ` +
      'If you trust the command, pass it yourself with --verify.',
  );
}
