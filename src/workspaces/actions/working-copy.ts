// The one way in which host git is given files that an agent wrote.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, relative, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { hostPath } from '../../config/host-path.ts';
import { expandPath } from '../../config/paths.ts';
import { UserError } from '../../errors.ts';
import { SEE_EVERY_CHANGE } from '../../git/check-out.ts';
import type { Repository } from '../../git/checkout.ts';
import { type GitCall, git } from '../../git/git.ts';
import { OFFLINE_LFS } from '../../git/lfs.ts';
import { type GitSettings, readSettings, withoutFilters } from '../../git/settings.ts';
import { isWithin } from '../../sandbox/paths.ts';
import type { Store } from '../../store/store.ts';
import { visible } from '../../text/plain.ts';

/** A registered checkout, or a card's kept worktree. */
export interface Place {
  store: Store;
  name: string;
  /** Its `root` has the files, and its `gitDir` their HEAD and index. */
  repository: Repository;
  /** The default branch, should the repository name none. */
  usualBranch: string;
  /** For a card's worktree: its branch, and the paths that setup or `copy` put there. */
  card?: { branch: string; provided: string[] };
}

export interface WorkingCopy extends Place {
  settings: GitSettings;
  /**
   * With no filter but Git LFS, offline. Never give it to a command that enters submodules (`add`, or `status`
   * and `diff` without --ignore-submodules), or that runs a diff or merge driver.
   */
  call: GitCall;
}

// What git opens by name as it walks, in a checkout or in something that looks like a repository.
const OPENED = ['.git*', '.lfsconfig', 'HEAD', 'commondir', 'packed-refs', 'config'];
// Those that it reads to their end, wherever they lead.
const FOLLOWED = ['.lfsconfig', 'commondir', 'packed-refs'];
// The settings that name a program which a fetch, a push or a signature runs.
const PROGRAM =
  /^(core\.(sshcommand|askpass|gitproxy)|credential\.(.+\.)?helper|remote\..+\.(upload|receive)pack|gpg\.(.+\.)?(program|defaultkeycommand)|lfs\..+\.(path|clean|smudge))$/;

export async function openWorkingCopy(place: Place): Promise<WorkingCopy> {
  await Promise.all([refuseEndlessFiles(place.repository.root), refuseExposedConfig(place.repository)]);
  return withSettings(place);
}

/** Needed again after a switch, since `includeIf onbranch:` may have defined other filters. */
export async function withSettings(place: Place): Promise<WorkingCopy> {
  const { root, gitDir } = place.repository;
  const settings = await readSettings(place.repository);
  const hasLfs = settings.has('filter.lfs.process') || settings.has('filter.lfs.clean');
  const config = {
    ...withoutFilters(settings),
    ...(hasLfs && OFFLINE_LFS),
    ...SEE_EVERY_CHANGE,
    'core.untrackedCache': 'false',
    'core.safecrlf': 'false',
  };
  return { ...place, settings, call: { gitDir, workTree: root, config } };
}

/** A pipe, or a link to a device, would keep git reading for ever. */
async function refuseEndlessFiles(root: string): Promise<void> {
  const named = (names: string[]): string[] => ['(', ...names.flatMap((name) => ['-o', '-name', name]).slice(1), ')'];
  const pipes = ['-type', 'p', '(', ...named(OPENED), '-o', '-path', '*/.git/*', ')'];
  const test = ['(', ...pipes, '-o', '-type', 'l', ...named(FOLLOWED), ')'];
  const walk = [root, '-name', '.git', '-samefile', `${root}/.git`, '-prune', '-o', ...test, '-print', '-quit'];
  // Its complaints are not needed: git reports a folder that is closed and not ignored.
  const find = spawn('find', walk, { cwd: '/', env: { PATH: hostPath() }, stdio: ['ignore', 'pipe', 'ignore'] });
  const [found] = await Promise.all([text(find.stdout), once(find, 'close')]);
  if (found) throw new UserError(`${visible(found.trim())} is a pipe or a link that would make git hang. Remove it.`);
}

/** Config can name programs, such as `core.sshCommand`, so none may come from the files. */
async function refuseExposedConfig(repository: Repository): Promise<void> {
  const listing = await git(['config', '--list', '-z', '--show-origin'], { gitDir: repository.gitDir });
  refuseIncludes(repository, listing);
  refusePrograms(repository, listing);
}

function refusePrograms({ root, commonDir }: Repository, listing: string): void {
  const spellings = [root, ...['~', '$HOME'].map((home) => `${home}/${relative(homedir(), root)}`)];
  const isExposed = (value: string): boolean =>
    spellings.some((folder) => value.replaceAll(`${commonDir}/`, '').includes(`${folder}/`));
  for (const [, key = '', value = ''] of listing.matchAll(/\0([^\0\n]+)\n([^\0]*)/g)) {
    if (!PROGRAM.test(key) || !isExposed(value)) continue;
    // The middle of a key may be a remote's address.
    const setting = key.replace(/\..*\./, '.*.');
    throw new UserError(
      `Your git setting ${setting} names a file in ${root}, which an agent could write. Move it out.`,
    );
  }
}

function refuseIncludes({ root, gitDir, commonDir }: Repository, listing: string): void {
  const files = [...listing.matchAll(/file:([^\0]*)\0(?:include(?:if\.[^\n]*)?\.path\n([^\0]*))?/g)].flatMap(
    ([, origin = '', included]) => {
      const file = resolve(gitDir, origin);
      return included === undefined ? file : [file, expandPath(included, dirname(file))];
    },
  );
  const exposed = [...new Set(files)]
    .flatMap((file) => (existsSync(file) ? [file, realpathSync(file)] : file))
    .find((file) => isWithin(file, root) && !isWithin(file, commonDir));
  if (!exposed) return;
  throw new UserError(
    `Your git config is read from ${exposed}, which an agent could write. Move those settings out of the checkout.`,
  );
}
