import { type GitCall, git } from '../../git/git.ts';

const DIFF = ['diff-tree', '-r', '--patch', '--binary', '--full-index', '--no-renames'];
// `git apply` cannot read the header that git writes for a folder whose name ends in a space, unless it is quoted.
const MISREAD_HEADER = /(?<=^|\n)diff --git a\/(?=[^\n]* \/)([^\n]+) b\/\1\n/g;

/** Longer than `mostBytes` means that it was cut short. */
export async function makePatch(raw: GitCall, from: string, to: string, mostBytes: number): Promise<Buffer> {
  const patch = await git([...DIFF, from, to], { ...raw, bytes: true, mostBytes });
  return Buffer.from(patch.replace(MISREAD_HEADER, 'diff --git "a/$1" "b/$1"\n'), 'latin1');
}

/** Applies to the index alone, and returns its tree. It rejects on a conflict. */
export async function applyPatch(raw: GitCall, patch: Buffer, how: 'exact' | 'three-way'): Promise<string> {
  const options = ['--cached', '--whitespace=nowarn', ...(how === 'three-way' ? ['--3way'] : [])];
  if (patch.length > 0) await git(['apply', ...options], { ...raw, bytes: true, input: patch.toString('latin1') });
  return git(['write-tree'], raw);
}
