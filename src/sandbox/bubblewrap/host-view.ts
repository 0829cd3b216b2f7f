import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { depthOf, isWithin } from '../paths.ts';
import { foldersOf } from '../programs.ts';
import { discoverToolchains, type Search } from '../toolchains/discover.ts';
import { realPathOf } from '../toolchains/files.ts';
import { secretsIn } from './secrets.ts';

/** What every run sees of the host. */
export interface HostView {
  /** bwrap's arguments for it, a group for each place. The place is the last of its group. */
  mounts: string[][];
  variables: Record<string, string>;
  home: string;
}

interface Layer {
  path: string;
  shown: boolean;
}

const FRESH_MS = 60_000;

/** Surveys the host on first use, and again once a program is installed or updated, or a minute has passed. */
export function hostView(search: Search): () => HostView {
  let last: { view: HostView; layers: Layer[]; stamp: string; at: number } | undefined;
  return () => {
    const folders = ['/etc', ...foldersOf(search.shell.path)];
    const stamp = folders.map((folder) => existsSync(folder) && statSync(folder).mtimeMs).join();
    if (
      last?.stamp !== stamp ||
      Date.now() - last.at > FRESH_MS ||
      !last.layers.every(({ path }) => existsSync(path))
    ) {
      last = { ...survey(search), stamp, at: Date.now() };
    }
    return last.view;
  };
}

function survey(search: Search): { view: HostView; layers: Layer[] } {
  const offLimits = search.offLimits.map((path) => realPathOf(path) ?? path);
  const { roots, links, variables, tokenScripts } = discoverToolchains({ ...search, offLimits });
  const home = realPathOf(homedir()) ?? homedir();
  const hidden = [home, ...offLimits, ...tokenScripts, ...secretsIn(roots)].flatMap((path) => realPathOf(path) ?? []);
  const wanted = [...roots.map((path) => ({ path, shown: true })), ...hidden.map((path) => ({ path, shown: false }))];

  const layers: Layer[] = [];
  const isShown = (path: string): boolean => layers.findLast((layer) => isWithin(path, layer.path))?.shown ?? false;
  for (const layer of wanted.sort((a, b) => depthOf(a.path) - depthOf(b.path))) {
    if (layer.shown !== isShown(layer.path)) layers.push(layer);
  }
  const ownLinks = [...links].filter(([path]) => !isShown(path) && !offLimits.some((folder) => isWithin(path, folder)));
  const mounts = [
    ...layers.map(argumentsOf),
    ...ownLinks.map(([path, target]) => ['--symlink', target, path]),
    // The root is a fresh tmpfs, so these are private without mounts of their own.
    ...['/tmp', '/var/tmp', '/run', home].filter((path) => !links.has(path)).map((path) => ['--dir', path]),
  ];
  return { view: { mounts, variables, home }, layers };
}

function argumentsOf({ path, shown }: Layer): string[] {
  if (shown) return ['--ro-bind', path, path];
  return statSync(path).isDirectory() ? ['--tmpfs', path] : ['--dev-bind', '/dev/null', path];
}
