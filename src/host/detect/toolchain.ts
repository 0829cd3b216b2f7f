/** The files of a commit. */
export interface Tree {
  paths: string[];
  has(...paths: string[]): boolean;
  /** Empty when there is no such file. */
  read(path: string): Promise<string>;
}

/** How one kind of project is installed and tested. */
export interface Toolchain {
  name: string;
  setup?: string;
  verify?: string;
  /** What the commands need in the sandbox. */
  needs: Need[];
}

export interface Need {
  program: string;
  /** The Debian packages that provide it, or that `install` needs. */
  packages: string[];
  install?: string;
}

export type Detector = (tree: Tree) => Promise<Toolchain | undefined>;

export function debian(program: string, ...packages: string[]): Need {
  return { program, packages: packages.length > 0 ? packages : [program] };
}

/** A manifest that cannot be parsed proposes what an empty one would, and the tool itself then names the fault. */
export function parsed<Manifest>(parse: (text: string) => unknown, text: string): Partial<Manifest> {
  try {
    return parse(text) ?? {};
  } catch {
    return {};
  }
}
