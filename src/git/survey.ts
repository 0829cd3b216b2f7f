import { digest } from '../text/digest.ts';
import type { Repository } from './checkout.ts';
import { git } from './git.ts';

/** What a commit needs beyond its own files. */
export interface Survey {
  usesLfs: boolean;
  submodules: { path: string; commit: string }[];
  /** Changes when a lock file, a manifest or a submodule does. */
  dependencies: string;
}

const DEPENDENCY_FILES = [
  String.raw`[^/\0]*[.-]lock(b|file|\.json|\.yaml)?|npm-shrinkwrap\.json|package\.json|pnpm-workspace\.yaml|\.(npm|yarn|nvm)rc(\.yml)?`,
  String.raw`[^/\0]*(requirements|constraints)[^/\0]*\.txt|requirements/[^/\0]*\.txt|pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml`,
  String.raw`Cargo\.toml|go\.(mod|sum|work)|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|Package\.resolved|pom\.xml`,
  String.raw`[^/\0]*\.(gradle(\.kts)?|csproj|gemspec)|libs\.versions\.toml|\.tool-versions|\.(node|python|ruby)-version|patches/[^/\0]*\.patch`,
].join('|');

const MOST_REMEMBERED = 16;
const remembered = new Map<string, Survey>();

export async function survey({ gitDir, commonDir }: Repository, commit: string): Promise<Survey> {
  const known = remembered.get(commonDir + commit);
  if (known) return known;
  const listing = `\0${await git(['ls-tree', '-r', '-z', '--full-tree', commit], { gitDir })}\0`;
  const named = (names: string): string[] =>
    [...listing.matchAll(new RegExp(`[\t/](${names})(?=\0)`, 'g'))].map(({ index }) =>
      listing.slice(listing.lastIndexOf('\0', index) + 1, listing.indexOf('\0', index)),
    );
  const attributes = named(String.raw`\.gitattributes`).map((entry) => entry.split(/\s/)[2]);
  const rules =
    attributes.length > 0 ? await git(['cat-file', '--batch'], { gitDir, input: attributes.join('\n') }) : '';
  const submodules = [...listing.matchAll(/\0(?:160000) commit (\w+)\t([^\0\n]+)(?=\0)/g)].map(
    ([, commit = '', path = '']) => ({ path, commit }),
  );
  const found = {
    usesLfs: /^[^#\n]*\sfilter=lfs\b/m.test(rules),
    submodules,
    dependencies: digest(named(DEPENDENCY_FILES), submodules),
  };
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(commonDir + commit, found);
  return found;
}

/** The object of each of these paths that the commit has, as a file or a folder, or with `blob` only as a file. */
export async function trackedAmong(
  { gitDir }: Repository,
  commit: string,
  paths: string[],
  type?: 'blob',
): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const input = paths.map((path) => `${commit}:${path}\n`).join('');
  const answers = (await git(['cat-file', '--batch-check=%(objecttype) %(objectname)'], { gitDir, input })).split('\n');
  const wanted = new RegExp(`^(${type ?? 'blob|tree'}) \\w+$`);
  return new Map(
    paths.flatMap((path, line) => (wanted.test(answers[line] ?? '') ? [[path, answers[line] ?? '']] : [])),
  );
}
