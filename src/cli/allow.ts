import { allow, isAllowed, requireAllowable } from '../config/allowed-dirs.ts';
import type { Paths } from '../config/paths.ts';
import { UserError } from '../errors.ts';

/** Returns once the directory is allowed, asking first if there is a terminal. */
export async function requireAllowed(paths: Paths, directory: string): Promise<void> {
  if (isAllowed(paths, directory)) return;
  const real = requireAllowable(directory);
  const { confirm } = await import('./confirm.ts');
  if (!(await confirm(`Allow agents to work on ${real}?`))) {
    const word = /^[\w./-]+$/.test(real) ? real : `'${real.replaceAll("'", "'\\''")}'`;
    throw new UserError(
      `${real} is not an allowed directory. To let agents work on it, run: vp config allow-dir ${word}`,
    );
  }
  await allow(paths, real);
}
