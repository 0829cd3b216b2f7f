import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { depthOf, isWithin } from '../paths.ts';
import { findProgram, foldersOf, isProgram } from '../programs.ts';
import { entriesOf, headOf, realPathOf } from './files.ts';
import { layoutOf, programsNamedBy, rootOfProgram } from './layouts.ts';
import { LinkTrail } from './links.ts';
import type { ShellSettings } from './shell-settings.ts';

/** The part of the host that a run needs for its programs. */
export interface Toolchains {
  /** Real files and folders, none inside another, the system's included. */
  roots: string[];
  /** The symbolic links that lead to them, by place. */
  links: Map<string, string>;
  variables: Record<string, string>;
  /** Programs among them that set the board's token, such as a wrapper for cron. */
  tokenScripts: string[];
}

export interface Search {
  shell: ShellSettings;
  /** The agent's program. */
  program: string;
  /** Real paths of the checkout and vp's own folders. Nothing in them is a toolchain. */
  offLimits: string[];
}

export const SETS_TOKEN = /\bVP_BOARD_TOKEN=["']?\w/;

const SYSTEM = ['/usr', '/etc', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/nix/store', '/gnu/store'];
// The sandbox's own places, and the Windows drives that WSL puts on PATH.
const FOREIGN = /^\/(proc|sys|dev|workspace|vp|mnt\/[a-z])(\/|$)/;
const SHARED_IN_HOME = ['.local/share', '.local/state', '.config', '.cache', '.cargo', '.ssh', '.claude', '.codex'];

export function discoverToolchains({ shell, program, offLimits }: Search): Toolchains {
  const trail = new LinkTrail();
  const home = trail.follow(homedir()) ?? homedir();
  const shared = [home, '/var/tmp', ...SHARED_IN_HOME.map((name) => join(home, name))];
  const system = SYSTEM.flatMap((folder) => trail.follow(folder) ?? []);
  const roots = new Set(system);
  const variables: Record<string, string> = {};
  const tokenScripts: string[] = [];
  const visited = new Set<string>();

  const isSystem = (real: string): boolean =>
    system.some((folder) => isWithin(real, folder)) && !(depthOf(home) > 1 && isWithin(real, home));
  const isBarred = (real: string): boolean => FOREIGN.test(real) || offLimits.some((folder) => isWithin(real, folder));

  function show(path: string): string | undefined {
    const real = trail.follow(path);
    if (!real || isBarred(real) || depthOf(real) < 2 || shared.some((folder) => isWithin(folder, real))) return;
    if (!isSystem(real)) roots.add(real);
    return real;
  }

  // A version manager's folder of versions may link to one that was built elsewhere.
  function addRoot(path: string): boolean {
    const root = show(path);
    for (const versions of root ? [join(root, 'versions'), join(root, 'toolchains')] : []) {
      for (const entry of entriesOf(versions)) if (entry.isSymbolicLink()) addFolder(join(versions, entry.name, 'bin'));
    }
    return root !== undefined;
  }

  function addFolder(path: string): boolean {
    const folder = show(path);
    if (!folder || visited.has(folder)) return folder !== undefined;
    visited.add(folder);
    if (!isSystem(folder)) {
      const layout = layoutOf(folder, home);
      layout.roots.forEach(addRoot);
      layout.programFolders?.forEach(addFolder);
      Object.assign(variables, layout.variables);
    }
    // The distribution's own scripts are many, and stay within the system.
    const mayHoldShims = !isSystem(folder) || isWithin(folder, '/usr/local');
    for (const entry of entriesOf(folder)) {
      const file = `${folder}/${entry.name}`;
      if (mayHoldShims || (entry.isSymbolicLink() && !isSystem(realPathOf(file) ?? folder))) addProgram(file);
    }
    return true;
  }

  function addProgram(path: string): void {
    const file = isProgram(path) && trail.follow(path);
    if (!file || isBarred(file) || visited.has(file)) return;
    visited.add(file);
    if (!isSystem(file)) {
      if (/^(s?bin|shims)$/.test(basename(dirname(file)))) addFolder(dirname(file));
      if (!show(rootOfProgram(file))) show(file);
    }
    const head = headOf(file);
    if (SETS_TOKEN.test(head)) tokenScripts.push(file);
    programsNamedBy(head).forEach(addProgram);
  }

  const path = foldersOf(shell.path).filter((folder) => !isBarred(realPathOf(folder) ?? folder));
  for (const folder of path) addFolder(folder);
  const agent = findProgram(program, shell.path);
  if (agent) addProgram(agent);
  // The run's own `vp` needs it.
  addProgram(process.execPath);
  for (const [name, value] of Object.entries(shell.variables)) {
    if (!isAbsolute(value) || addFolder(join(value, 'bin')) || show(value)) variables[name] = value;
  }
  const rustupHome = shell.variables.RUSTUP_HOME ?? join(home, '.rustup');
  if (findProgram('rustup', shell.path) && addRoot(rustupHome)) variables.RUSTUP_HOME = rustupHome;
  variables.PATH = [...new Set([...path, '/usr/bin', '/bin'])].join(':');

  const all = [...roots];
  const isInner = (root: string): boolean =>
    all.some((other) => other !== root && isWithin(root, other) && !system.includes(other));
  return { roots: all.filter((root) => !isInner(root)), links: trail.links, variables, tokenScripts };
}
