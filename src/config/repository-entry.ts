import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import leven from 'leven';
import { UserError } from '../errors.ts';
import { expandPath } from './paths.ts';

/**
 * The entry of `repositories` for a checkout. A path that can only have meant this checkout is refused. One that
 * merely resembles it gets a notice, since it may name a repository that is gone or is on another machine.
 */
export function entryFor<Entry>(
  entries: Record<string, Entry>,
  root: string,
  file: string,
  notices: string[],
): Entry | undefined {
  const named = Object.keys(entries).map((written) => ({ written, path: realPath(expandPath(written)) }));
  const [own, twin] = named.filter(({ path }) => path === root);
  if (own && twin) {
    throw new UserError(
      `${file}: "${own.written}" and "${twin.written}" in repositories are both ${root}. Merge the two.`,
    );
  }
  if (own) return entries[own.written];
  for (const { written, path } of named) {
    const fix = `${file}: "${written}" in repositories gives nothing to ${root}. To mean that repository, write its exact path.`;
    if (existsSync(path) ? isPartOf(root, path) : path.toLowerCase() === root.toLowerCase()) throw new UserError(fix);
    if (!existsSync(join(path, '.git')) && resembles(root, path)) notices.push(fix);
  }
  return undefined;
}

/** Inside the checkout, and not in a repository of its own there. */
function isPartOf(root: string, path: string): boolean {
  return (
    path === root || (path.startsWith(`${root}/`) && !existsSync(join(path, '.git')) && isPartOf(root, dirname(path)))
  );
}

function resembles(root: string, path: string): boolean {
  const above = path.replace(/\/\*+$/, '');
  return root.startsWith(`${above}/`) || basename(path) === basename(root) || leven(path, root) <= 2;
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}
