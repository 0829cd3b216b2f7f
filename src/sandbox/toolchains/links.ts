import { lstatSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';

const MOST_LINKS = 40;

/** The real path, or undefined when there is none. Adds each link on the way to `links`, so a sandbox can repeat it. */
export function followLinks(path: string, links: Map<string, string>): string | undefined {
  const remaining = path.split('/');
  let real = '/';
  let followed = 0;
  try {
    for (let name = remaining.shift(); name !== undefined; name = remaining.shift()) {
      real = join(real, name);
      if (!lstatSync(real).isSymbolicLink()) continue;
      if (++followed > MOST_LINKS) return undefined;
      const target = readlinkSync(real);
      links.set(real, target);
      remaining.unshift(...target.split('/'));
      real = isAbsolute(target) ? '/' : dirname(real);
    }
    return real;
  } catch {
    return undefined;
  }
}
