import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createAgent } from '../agents/create.ts';
import { findPreset } from '../agents/presets/records.ts';
import type { Claim } from '../board/board.ts';
import { isAllowed, notAllowedMessage } from '../config/allowed-dirs.ts';
import { grantedSecrets } from '../config/grants.ts';
import { loadConfig } from '../config/load.ts';
import { expandPath, type Paths } from '../config/paths.ts';
import { configuredCommand } from '../config/repository-command.ts';
import { UserError } from '../errors.ts';
import { findBase } from '../git/base.ts';
import { findRepository, type Repository } from '../git/checkout.ts';
import { COPIES } from '../git/clone.ts';
import { chooseSandbox } from '../sandbox/choose.ts';
import { unconfined } from '../sandbox/none.ts';
import { Latch } from '../store/latch.ts';
import { ring } from '../store/owners.ts';
import type { Store } from '../store/store.ts';
import { findDestination } from '../worker/landing/destination.ts';
import { requireLandable } from '../worker/landing/landing.ts';
import { RepositoryRefusal, type Site, type Sites } from '../worker/shift.ts';
import { findCopies } from '../workspaces/copies.ts';
import { Worktrees } from '../workspaces/worktrees.ts';
import { choosePlace, isClone, isRemote, openClone } from './clones.ts';
import { applyFlags, type LaunchFlags } from './launch.ts';

export interface SiteFlags extends LaunchFlags {
  /** A backend or a named agent. */
  agent: string;
  systemPrompt?: string;
  worktreeDir?: string;
  base?: string;
  /** False after `--no-fetch`. */
  fetch: boolean;
  setup?: string;
  verify?: string;
  verifyOn?: 'sandbox' | 'host';
  dryRun?: boolean;
  land?: boolean;
  push?: boolean;
  pr?: boolean;
}

export interface SitesRequest {
  flags: SiteFlags;
  paths: Paths;
  store: Store;
  owner: string;
  /** `--repo`, which outranks the cards. */
  forced: string | undefined;
  /** For cards that name no repository. */
  fallback: string | undefined;
  /** Remotes that may be cloned, for cards with no checkout here. */
  allowedRemotes?: string[];
  /** A repository that was looked up already. */
  known?: Repository;
  recycle: boolean;
  onNotice(text: string): void;
}

export interface OpenSites extends Sites {
  /** The same repositories and worktrees, readied with other flags. They close with these. */
  with(flags: SiteFlags): Sites;
  close(): Promise<void>;
}

// A polling worker lives for weeks, and should notice an edited config or overlay.
const FRESH_FOR_MS = 60_000;

/** Readies repositories as cards name them, and remembers each for a while. */
export function createSites(request: SitesRequest, lenders: Map<string, Worktrees> = new Map()): OpenSites {
  const { flags, paths, store, owner, forced, fallback, onNotice } = request;
  const recent = new Map<string, { site: Site; until: number; preset: string }>();
  const opening = new Map<string, { site: Promise<Site>; signal?: AbortSignal }>();
  const presetNow = (): string => JSON.stringify(findPreset(store, flags.agent) ?? null);

  async function open(given: string | undefined, signal?: AbortSignal): Promise<Site> {
    if (given === undefined) {
      throw new RepositoryRefusal('The task names no repository. Give it one, or start the worker with --repo.');
    }
    const remote = isRemote(given);
    if (!remote && !/^[/~]/.test(given))
      throw new RepositoryRefusal(`The task's repository "${given}" is not an absolute path.`);
    const path = remote ? given : expandPath(given);
    if (!remote) requireAllowed(path);
    const known = recent.get(path);
    if (known && known.until > Date.now() && known.preset === presetNow()) return known.site;
    const shared = opening.get(path) ?? { site: openAnew(path, signal).finally(() => opening.delete(path)), signal };
    opening.set(path, shared);
    if (shared.signal === signal) return shared.site;
    // Slots that ask together share one answer, but each is stopped on its own.
    const settled = new Latch();
    shared.site.then(settled.set, settled.set);
    await settled.wait(undefined, signal);
    signal?.throwIfAborted();
    return shared.site.catch((error: unknown) =>
      shared.signal?.aborted ? open(given, signal) : Promise.reject(error),
    );
  }

  async function openAnew(path: string, signal?: AbortSignal): Promise<Site> {
    const place = isRemote(path) ? await openClone(request, path, signal) : path;
    const repository = request.known?.root === place ? request.known : await findRepository(place);
    if (!repository) throw new RepositoryRefusal(`${path} is not a git repository.`);
    if (!isRemote(path)) requireAllowed(repository.root);
    const preset = presetNow();
    const site = await prepare(repository, signal);
    recent.set(path, { site, until: Date.now() + FRESH_FOR_MS, preset });
    return site;
  }

  function requireAllowed(path: string): void {
    if (!existsSync(path)) throw new RepositoryRefusal(`The repository ${path} does not exist on this machine.`);
    if (!isAllowed(paths, path)) throw new RepositoryRefusal(notAllowedMessage(path));
  }

  async function prepare(repository: Repository, signal?: AbortSignal): Promise<Site> {
    const { root } = repository;
    const loaded = loadConfig(paths, root);
    loaded.notices.forEach(onNotice);
    const config = { ...applyFlags(loaded.config, flags), verifyOn: flags.verifyOn ?? loaded.config.verifyOn };
    const command = flags.verify ?? configuredCommand(config, 'verify');
    const setup = flags.setup ?? configuredCommand(config, 'setup');
    const agent = createAgent({ ...flags, name: flags.agent, store, config, paths, profile: config.profile });
    const { overlay, dryRun } = flags;
    const [worktrees, copies, sandbox] = await Promise.all([
      lenders.get(root) ?? lenderFor(repository),
      findCopies(repository, config.copy),
      chooseSandbox({ config, paths, store, repositoryRoot: root, agent, overlay, dryRun, signal, onNotice }),
    ]);
    const verify = command
      ? { command, sandbox: config.verifyOn === 'host' ? unconfined(config) : sandbox }
      : undefined;
    const { base } = worktrees.settings;
    const cloned = isClone(paths, root);
    const destination =
      cloned || flags.push || flags.pr ? await findDestination(repository, base, flags.pr ?? false) : undefined;
    const secrets = [
      ...grantedSecrets(Object.values(config.grants)),
      ...copies.secrets,
      destination?.github?.token ?? '',
    ].filter(Boolean);
    const site = {
      root,
      config,
      agent,
      sandbox,
      setup,
      copies,
      secrets,
      verify,
      worktrees,
      destination,
      cloned,
      launch: flags,
    };
    if (flags.land) await requireLandable(site);
    return site;
  }

  // Made once, so that the base stays the branch that was current when the worker came to the repository.
  async function lenderFor(repository: Repository): Promise<Worktrees> {
    const folder = realPathOf(expandPath(flags.worktreeDir ?? `${repository.root}-worktrees`));
    requireWritable(folder);
    const cloned = isClone(paths, repository.root);
    const base = await findBase(repository, cloned ? `${COPIES}/${flags.base ?? 'HEAD'}` : flags.base);
    // Another path may have led to the same repository meanwhile.
    const made = lenders.get(repository.root);
    if (made) return made;
    const worktrees = new Worktrees({
      repository,
      folder,
      base,
      owner,
      stateDirectory: paths.state,
      recycle: request.recycle,
      fetch: flags.fetch && !cloned,
      landing: flags.land,
      onNotice,
    });
    lenders.set(repository.root, worktrees);
    if (flags.dryRun) return worktrees;
    for (const orphan of await worktrees.spares.orphans((id) => ring(store, id)))
      worktrees.spares.discard({ folder: orphan });
    return worktrees;
  }

  return {
    open,
    pathFor: ({ task, card }: Claim) =>
      forced ??
      choosePlace(request, task.repositoryLocalPath ?? card.repositoryLocalPath ?? fallback, task.repositoryRemoteUrl),
    usual: async (signal) => ((forced ?? fallback) ? open(forced ?? fallback, signal) : undefined),
    folders: () => [...lenders.values()].map(({ settings }) => settings.folder),
    with: (other) => createSites({ ...request, flags: other }, lenders),
    forget: () => recent.clear(),
    close: async () => void (await Promise.all([...lenders.values()].map(({ spares }) => spares.close()))),
  };
}

/** Git records real paths, and the folder may not exist yet. */
function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}

function requireWritable(folder: string): void {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  try {
    accessSync(existing, constants.W_OK);
    if (statSync(existing).isDirectory()) return;
  } catch {
    // Refused below.
  }
  throw new UserError(
    `Worktrees cannot go in ${folder}: ${existing} is not a folder that you can write. Use --worktree-dir.`,
  );
}
