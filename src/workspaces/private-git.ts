import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { expandPath } from '../config/paths.ts';
import type { Repository } from '../git/checkout.ts';
import { LFS_FILTER, lfsStore } from '../git/lfs.ts';
import { listRefs } from '../git/refs.ts';
import { type GitSettings, objectFolders } from '../git/settings.ts';
import { isWithin } from '../sandbox/paths.ts';
import { readOwnFile } from './own-file.ts';

/** What a run may know of the user's repository. */
export interface RepositoryView {
  repository: Repository;
  settings: GitSettings;
  objectFolders: string[];
  /** A few refs, name to object: the base and the tags. */
  refs: Map<string, string>;
}

export interface Position {
  /** The full name of the branch. */
  ref: string;
  tip: string;
  /** The branch has no commit yet, and `tip` is the empty tree. */
  unborn?: boolean;
  /** The host's index for the workspace. */
  index: string;
  /** Paths that we put there, and that must never be committed. */
  provided: string[];
}

/** A submodule whose files are in a workspace. It is fenced like the repository around it. */
export interface Submodule {
  path: string;
  commit: string;
  index: string;
  view: RepositoryView;
}

const SHARED_SETTINGS = [
  ...['user.name', 'user.email', 'index.sparse'],
  ...['sparsecheckout', 'sparsecheckoutcone', 'autocrlf', 'eol', 'filemode', 'symlinks'].map((key) => `core.${key}`),
  ...['ignorecase', 'precomposeunicode'].map((key) => `core.${key}`),
];

export async function viewOf(repository: Repository, settings: GitSettings, base?: string): Promise<RepositoryView> {
  // Few refs, since one whose commits the user prunes meanwhile would break git in the sandbox.
  const bases = base ? [base, base.replace('refs/heads/', 'refs/remotes/origin/')] : [];
  const [refs, folders] = await Promise.all([listRefs(repository, ['refs/tags', ...bases]), objectFolders(repository)]);
  // git-lfs looks beside an alternate's objects for its own.
  const lfs = [lfsStore(repository)].filter((folder) => existsSync(folder));
  return { repository, settings, refs, objectFolders: [...folders, ...lfs] };
}

/** Writes the git directory that a run sees, and a seed: the parts to put back before its work is saved. */
export function writePrivateGit(
  folders: { git: string; seed: string },
  view: RepositoryView,
  at: Position,
  submodules: Submodule[] = [],
): void {
  const { repository } = view;
  const lines = (items: string[]): string => items.map((item) => `${item}\n`).join('');
  const spared = lines(at.provided.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}`));
  const refs = [...view.refs].flatMap(([name, object]) => (name === at.ref ? [] : `${object} ${name}\n`));
  const parts: Record<string, string | Buffer | undefined> = {
    config: configOf(view),
    'vp/fence': '',
    'objects/info/alternates': `${view.objectFolders[0]}\n`,
    'info/exclude': [globalExcludes(view), readIfThere(join(repository.commonDir, 'info/exclude')), spared].join('\n'),
    'info/sparse-checkout': readIfThere(join(repository.gitDir, 'info/sparse-checkout')),
    shallow: readIfThere(join(repository.commonDir, 'shallow')),
  };
  writeAll(folders.seed, {
    ...parts,
    'vp/refs': refs.filter((line) => !line.includes(' refs/remotes/')).join(''),
    'vp/provided': lines(at.provided) || undefined,
    'vp/spared': spared || undefined,
    'vp/filled': lines(submodules.map(({ commit, path }, number) => `${number} ${commit} ${path}`)) || undefined,
  });
  const tip = at.unborn ? undefined : `${at.tip}\n`;
  writeAll(folders.git, { ...parts, HEAD: `ref: ${at.ref}\n`, [at.ref]: tip, 'packed-refs': refs.join('') });
  for (const name of ['objects/pack', 'refs']) mkdirSync(join(folders.git, name), { recursive: true });
  for (const [number, { path, commit, index, view }] of submodules.entries()) {
    const provided = at.provided.flatMap((entry) => (entry.startsWith(`${path}/`) ? entry.slice(path.length + 1) : []));
    const [git, seed] = [join(folders.git, `modules/${number}`), join(folders.seed, `modules/${number}`)];
    writePrivateGit({ git, seed }, view, { ref: 'HEAD', tip: commit, index, provided });
  }

  if (!existsSync(at.index)) return;
  for (const folder of [folders.seed, folders.git]) copyIndex(at.index, join(folder, 'index'));
  for (const name of readdirSync(dirname(at.index)).filter((name) => name.startsWith('sharedindex.'))) {
    copyFileSync(join(dirname(at.index), name), join(folders.git, name));
  }
}

/** Git compares files with the index's own mtime to notice quick edits, so a copy must keep it. */
export function copyIndex(from: string, to: string): void {
  copyFileSync(from, to);
  const seconds = Math.floor(statSync(from).mtimeMs / 1000);
  utimesSync(to, seconds, seconds);
}

function configOf({ repository, settings }: RepositoryView): string {
  const partial = [...settings.keys()].some((key) => /^extensions\.partialclone$|^remote\..+\.promisor$/.test(key));
  const config: Record<string, string | undefined> = {
    'core.repositoryformatversion': repository.objectFormat === 'sha1' ? '0' : '1',
    'extensions.objectformat': repository.objectFormat === 'sha1' ? undefined : repository.objectFormat,
    'core.bare': 'false',
    'core.logallrefupdates': 'true',
    'gc.auto': '0',
    'maintenance.auto': 'false',
    // With a promisor, git takes the objects that a partial clone lacks for missing on purpose.
    'remote "unreachable".promisor': partial ? 'true' : undefined,
    'filter "lfs".process': LFS_FILTER['filter.lfs.process'],
    'filter "lfs".required': 'true',
    'user.name': 'vp',
    'user.email': 'vp@localhost',
    ...Object.fromEntries(SHARED_SETTINGS.flatMap((key) => (settings.get(key) ? [[key, settings.get(key)]] : []))),
  };
  return Object.entries(config)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `[${key.replace('.', '] ')} = "${value?.replace(/["\\]/g, '\\$&').replaceAll('\n', ' ')}"\n`)
    .join('');
}

function globalExcludes({ repository, settings }: RepositoryView): Buffer | undefined {
  const { root, commonDir } = repository;
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore');
  const path = expandPath(settings.get('core.excludesfile') || usual, root);
  const isAmongFiles = isWithin(path, root) && !isWithin(path, commonDir) && existsSync(path);
  return isAmongFiles ? readOwnFile(root, relative(root, path)) : readIfThere(path);
}

function readIfThere(path: string): Buffer | undefined {
  return existsSync(path) ? readFileSync(path) : undefined;
}

function writeAll(folder: string, files: Record<string, string | Buffer | undefined>): void {
  for (const [name, content] of Object.entries(files)) {
    if (content === undefined) continue;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}
