import { lstatSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Mount } from '../../config/config.ts';
import { isWithin } from '../paths.ts';
import type { HostView } from './host-view.ts';

/** The view's arguments with a host folder as the home, under the toolchains that live there. */
export function withHome({ mounts, home }: HostView, folder: string, others: Mount[]): string[][] {
  const placeOf = (group: string[]): string => group.at(-1) ?? '';
  const inHome = mounts.filter((group) => isWithin(placeOf(group), home) && placeOf(group) !== home);
  const places = [
    ...inHome.map(placeOf),
    ...others.map(({ target }) => target).filter((place) => isWithin(place, home)),
  ];
  for (const place of places) removeLinkOnTheWay(folder, relative(home, place));
  return [...mounts.filter((group) => !inHome.includes(group)), ['--bind', folder, home], ...inHome];
}

// bwrap makes its mount points from outside the sandbox, and would follow a link that an earlier run left.
function removeLinkOnTheWay(folder: string, path: string): void {
  let current = folder;
  for (const name of path.split('/')) {
    current = join(current, name);
    const stats = lstatSync(current, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) rmSync(current);
    if (!stats?.isDirectory()) return;
  }
}
