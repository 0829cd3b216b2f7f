// A repository made ready as a worker would make it, for a person's own command.

import type { Config } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import { expandPath, type Paths } from '../config/paths.ts';
import { EXIT, UserError } from '../errors.ts';
import { findRepository, type Repository } from '../git/checkout.ts';
import { currentBase } from '../git/current-base.ts';
import { readSettings } from '../git/settings.ts';
import { becomeOwner } from '../store/owners.ts';
import { Store } from '../store/store.ts';
import type { WorkerEvent } from '../worker/events.ts';
import type { Outcome } from '../worker/outcome.ts';
import type { Site, Sites } from '../worker/shift.ts';
import type { Rig } from '../worker/steps/context.ts';
import { applyFlags } from './launch.ts';
import { createSites, type SiteFlags } from './sites.ts';

export type ErrandFlags = Omit<SiteFlags, 'agent' | 'ikwid'> & { agent?: string; repo?: string };

export interface Errand {
  paths: Paths;
  flags: ErrandFlags;
  /** Its reason is an Outcome. */
  signal: AbortSignal;
  emit(event: WorkerEvent): void;
}

export interface Workplace {
  sites: Sites;
  shift: Rig['shift'];
}

export async function requireCheckout(given = '.'): Promise<Repository> {
  const repository = await findRepository(expandPath(given));
  if (repository) return repository;
  throw new UserError(`${expandPath(given)} is not in a git repository. Run this inside one, or name one with --repo.`);
}

export function configFor({ paths, flags, emit }: Errand, root: string): Config {
  const { config, notices } = loadConfig(paths, root);
  for (const text of notices) emit({ type: 'notice', text });
  return applyFlags(config, flags);
}

export async function withWorkplace<Result>(
  errand: Errand,
  root: string,
  use: (workplace: Workplace) => Promise<Result>,
): Promise<Result> {
  const { paths, flags, signal, emit } = errand;
  const config = configFor(errand, root);
  const store = new Store(paths.state);
  const owner = await becomeOwner(store);
  const sites = createSites({
    flags: { ...flags, agent: flags.agent ?? config.defaultAgent, ikwid: false },
    ...{ paths, store, owner: owner.id, forced: root, fallback: undefined, recycle: false },
    onNotice: (text) => emit({ type: 'notice', text }),
  });
  const shift = { config, store, owner, emit, options: {} };
  try {
    return await use({ sites, shift });
  } catch (error) {
    throw signal.aborted ? errorOf(signal.reason as Outcome) : error;
  } finally {
    await sites.close();
    owner.close();
    store.close();
  }
}

/** For work on the very commit that a new card would start from. */
export async function rigOnBase({ signal }: Errand, { shift }: Workplace, site: Site): Promise<Rig> {
  const { repository, base, fetch, onNotice } = site.worktrees.settings;
  const settings = await readSettings(repository);
  const commit = await currentBase(repository, base, { settings, fetch, signal, onNotice });
  const entry = { task: { key: '', title: '' }, branch: base.name };
  return { shift, site, signal, entry, worktree: { base: commit, path: site.root } };
}

export function errorOf({ kind, reason }: Outcome): UserError {
  return new UserError(reason, kind === 'interrupted' ? EXIT.interrupted : EXIT.error);
}
