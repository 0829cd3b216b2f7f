import { granted } from '../../config/grants.ts';
import { UserError } from '../../errors.ts';
import { currentBase } from '../../git/current-base.ts';
import { readRef } from '../../git/refs.ts';
import { readSettings } from '../../git/settings.ts';
import { readRun } from '../../runs/records.ts';
import { acquireLock } from '../../store/lock.ts';
import type { CommandSpec } from '../../triggers/fire.ts';
import type { Maker } from '../../triggers/trigger.ts';
import type { Site } from '../../worker/shift.ts';
import { scrubberFor } from '../../worker/steps/context.ts';
import { furnish } from '../../worker/steps/furnish.ts';
import { describeFailure } from '../../worker/steps/run.ts';
import { worktreeLock } from '../../workspaces/registry.ts';
import type { Setting } from './commands.ts';
import type { DaemonContext } from './context.ts';
import { flagsOf } from './turns/flags.ts';

// A run is recorded as ended a moment before its work is saved.
const SAVING_MS = 60_000;

/** Lends an agent's command a throw-away checkout of that agent's branch, in its sandbox and without its login. */
export async function withCheckout<Result>(
  context: DaemonContext,
  { scope, launch = {}, maker }: CommandSpec & { maker: Maker },
  signal: AbortSignal,
  use: (setting: Setting) => Promise<Result>,
): Promise<Result> {
  const { store, owner, emit } = context;
  const wanted = launch.sandbox ?? context.config.sandbox;
  const flags = flagsOf(store, { agent: maker.agent, model: null, reasoningEffort: null, base: null, launch });
  const sites = context.sitesFor({ ...flags, sandbox: wanted === 'none' ? 'auto' : wanted });
  try {
    const site = await sites.open(scope.repository, signal);
    const { sandbox, agent, config } = site;
    if (sandbox.kind === 'none') throw new UserError("An agent's command runs only in a sandbox, and there is none.");
    const { base, tip } = await commitsOf(context, site, maker, signal);
    return await site.worktrees.withScratch(tip, sandbox, async (worktree) => {
      const shift = { config, store, owner, emit, options: {} };
      const entry = { task: { key: '', title: '' }, branch: maker.branch ?? '' };
      const rig = { shift, site, signal, entry, worktree: { base, path: worktree.path } };
      const scrub = scrubberFor(rig);
      const failed = await furnish(rig, worktree, sandbox);
      signal.throwIfAborted();
      if (failed) throw new UserError(describeFailure('setup', scrub(site.setup ?? ''), failed));
      const grant = granted(config.grants, 'agent');
      const fence = await worktree.fence('verify');
      const env = { ...grant.env, ...agent.shared.env };
      const mounts = [...grant.mounts, ...agent.shared.mounts, ...fence.mounts];
      return use({ sandbox, scrub, place: { ...fence, env, mounts } });
    });
  } finally {
    await sites.close();
  }
}

/** The command may be a script that the agent has just written, so it waits for that turn's work to be saved. */
async function commitsOf(
  { store }: DaemonContext,
  site: Site,
  { runId, branch }: Maker,
  signal: AbortSignal,
): Promise<{ base: string; tip: string }> {
  const { repository, base: from, onNotice } = site.worktrees.settings;
  const finishedAt = readRun(store, runId)?.finishedAt;
  if (branch && (finishedAt === null || Date.now() - Date.parse(finishedAt ?? '') < SAVING_MS))
    (await acquireLock(...worktreeLock(store.directory, repository, branch), { signal })).release();
  const settings = await readSettings(repository);
  const base = await currentBase(repository, from, { settings, fetch: false, signal, onNotice });
  return { base, tip: (branch && (await readRef(repository, `refs/heads/${branch}`))) || base };
}
