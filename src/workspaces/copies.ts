import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import { secretValues } from '../agents/secrets.ts';
import type { Repository } from '../git/checkout.ts';
import { git } from '../git/git.ts';
import { digest } from '../text/digest.ts';
import { readOwnFile, requireOwnFile } from './own-file.ts';
import { NOTHING, type Provision } from './provided.ts';

export interface Copies extends Provision {
  /** The values in `.env` files that a transcript must not show. */
  secrets: string[];
}

/** The untracked files of the user's checkout that the `copy` patterns name. A link out of it is refused. */
export async function findCopies({ root, gitDir }: Repository, patterns: string[]): Promise<Copies> {
  if (patterns.length === 0 || root === gitDir) return { ...NOTHING, secrets: [] };
  // A pattern such as `**/.env` is not meant to reach into installed packages.
  const specs = [...patterns.map((pattern) => `:(glob)${pattern}`), ':(exclude,glob)**/node_modules/**'];
  const listed = await git(['ls-files', '--others', '-z', '--', ...specs], { gitDir, workTree: root });
  const files = listed.split('\0').flatMap((name) => {
    const stats = name && !name.includes('\n') ? statSync(join(root, name), { throwIfNoEntry: false }) : undefined;
    return stats?.isFile() ? { name, mode: stats.mode, stamp: [stats.size, stats.mtimeMs] } : [];
  });
  const entries = files.map(({ name }) => name);
  for (const name of entries) requireOwnFile(root, name);
  // A run must get the very values that are masked, even if the user edits the file meanwhile.
  const snapshots = new Map(
    files
      .filter(({ name }) => /^\.env\b|\.env$/.test(basename(name)))
      .map(({ name, mode }) => [name, { bytes: readOwnFile(root, name), mode }]),
  );
  const secrets = [...snapshots.values()].flatMap(({ bytes }) =>
    secretValues(parseEnv(bytes.toString()) as Record<string, string>),
  );
  return { key: digest(files), from: root, entries, follow: true, snapshots, secrets };
}
