import type { Repository } from '../../git/checkout.ts';
import { git } from '../../git/git.ts';
import { node } from './node.ts';
import { bundler, cargo, composer, go, gradle, make, maven } from './others.ts';
import { python } from './python.ts';
import type { Detector, Toolchain, Tree } from './toolchain.ts';

const DETECTORS: Detector[] = [node, python, cargo, go, bundler, composer, maven, gradle];

/** The toolchains at the top of a commit. A worktree has only what is committed, so the checkout's files do not count. */
export async function detectToolchains({ gitDir }: Repository, commit: string): Promise<Toolchain[]> {
  const paths = (await git(['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit], { gitDir })).split('\0');
  const tree: Tree = {
    paths,
    has: (...wanted) => wanted.some((path) => paths.includes(path)),
    read: async (path) =>
      tree.has(path) ? (await git(['cat-file', 'blob', `${commit}:${path}`], { gitDir })).replace(/^\uFEFF/, '') : '',
  };
  const found = (await Promise.all(DETECTORS.map((detect) => detect(tree)))).filter((one) => one !== undefined);
  // A Makefile's test target mostly wraps one of the others.
  const fallback = found.some(({ verify }) => verify) ? undefined : await make(tree);
  return fallback ? [...found, fallback] : found;
}

/** The checkout's ignored `.env` files, outside ignored folders. */
export async function ignoredEnvFiles({ root, gitDir }: Repository): Promise<string[]> {
  const query = ['ls-files', '--others', '--ignored', '--exclude-standard', '--directory', '-z'];
  const ignored = (await git(query, { gitDir, workTree: root })).split('\0');
  return ignored.filter((path) => /^([\w./@-]+\/)?\.env(\.[\w.-]+)?$/.test(path));
}
