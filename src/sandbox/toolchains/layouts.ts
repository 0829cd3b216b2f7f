import { basename, dirname, join } from 'node:path';
import { depthOf } from '../paths.ts';
import { entriesOf, headOf } from './files.ts';

/** What the programs in a folder need beside them. */
export interface Layout {
  /** Shown whole. */
  roots: string[];
  /** More folders of programs, to be followed in turn. */
  programFolders?: string[];
  /** A version manager looks under HOME by default, which a run may have moved. */
  variables?: Record<string, string>;
}

const PREFIX_PARTS = ['lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg'];
const PERSONAL = /^(\.git|\.ssh|\.profile|\.bashrc|\.config|credentials.*)$/;

export function layoutOf(folder: string, home: string): Layout {
  const modules = modulesAround(folder);
  if (modules) return { roots: [modules] };
  const prefix = dirname(folder);
  const names = entriesOf(prefix).map(({ name }) => name);
  const has = (...wanted: string[]): boolean => wanted.some((name) => names.includes(name));

  if (basename(folder) === 'shims' && has('versions', 'installs')) {
    const manager = basename(prefix).replace(/\W/g, '').toUpperCase();
    const variable = has('versions') ? `${manager}_ROOT` : `${manager}_DATA_DIR`;
    const variables = /^[A-Z]/.test(variable) ? { [variable]: prefix } : {};
    return { roots: [prefix, join(home, '.tool-versions')], variables };
  }
  if (!/^s?bin$/.test(basename(folder))) return { roots: [] };
  if (basename(prefix) === '.volta' || has('layout.v3', 'layout.v4')) {
    return { roots: [prefix], variables: { VOLTA_HOME: prefix } };
  }
  if (has('Cellar')) return { roots: [prefix] };
  if (!has(...PREFIX_PARTS)) return { roots: [] };

  // `~/.local`, a home or a checkout has `bin` and `lib` too, beside much that is not a toolchain.
  const mixed = basename(prefix).startsWith('.') || depthOf(prefix) < 2 || names.some((name) => PERSONAL.test(name));
  const basePython = headOf(join(prefix, 'pyvenv.cfg')).match(/^home\s*=\s*(\/.*?)\s*$/m)?.[1];
  return {
    roots: mixed || prefix === home ? PREFIX_PARTS.map((part) => join(prefix, part)) : [prefix],
    programFolders: basePython ? [basePython] : [],
  };
}

/** What a program outside any `bin` needs: its packages, its own release folder, or only itself. */
export function rootOfProgram(file: string): string {
  return modulesAround(file) ?? file.match(/^(\/opt|.*\/versions)\/[^/]+/)?.[0] ?? file;
}

/** The programs that a script names by absolute path: its interpreter, and what a shim hands over to. */
export function programsNamedBy(head: string): string[] {
  if (!head.startsWith('#!')) return [];
  const named = head.matchAll(/(?:^#! *|^\s*exec +|^'''exec' +)(?:["'](\/[^"'$\n]+)["']|(\/[^\s"'$]+))/gm);
  return [...named].map(([, quoted, bare]) => quoted ?? bare ?? '');
}

// The outermost one, since a package finds its dependencies and platform builds among its siblings.
function modulesAround(path: string): string | undefined {
  return path.match(/^.*?\/node_modules(?=\/|$)/)?.[0];
}
