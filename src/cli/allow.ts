import { allow, isAllowed, notAllowedMessage, requireAllowable } from '../config/allowed-dirs.ts';
import type { Paths } from '../config/paths.ts';
import { UserError } from '../errors.ts';

/** Returns once the directory is allowed, asking first if there is a terminal. */
export async function requireAllowed(paths: Paths, directory: string): Promise<void> {
  if (isAllowed(paths, directory)) return;
  const real = requireAllowable(directory);
  const { confirm } = await import('./confirm.ts');
  if (!(await confirm(`Allow agents to work on ${real}?`))) throw new UserError(notAllowedMessage(real));
  await allow(paths, real);
}
