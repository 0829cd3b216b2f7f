import { lstatSync, readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';

/** Resolves paths, and keeps each symbolic link on the way so that a sandbox can repeat it. */
export class LinkTrail {
  /** Each link's target, by its place. */
  readonly links = new Map<string, string>();
  readonly #real = new Map<string, string | undefined>([['/', '/']]);

  /** The real path, or undefined when there is none. */
  follow(path: string): string | undefined {
    if (this.#real.has(path)) return this.#real.get(path);
    // A loop of links comes back to this entry, and ends there.
    this.#real.set(path, undefined);
    const parent = this.follow(dirname(path));
    const real = parent && this.#step(parent, join(parent, basename(path)));
    this.#real.set(path, real);
    return real;
  }

  #step(parent: string, place: string): string | undefined {
    try {
      const stats = lstatSync(place, { throwIfNoEntry: false });
      if (!stats?.isSymbolicLink()) return stats && place;
      const target = readlinkSync(place);
      this.links.set(place, target);
      return this.follow(isAbsolute(target) ? target : `${parent}/${target}`);
    } catch {
      return undefined;
    }
  }
}
