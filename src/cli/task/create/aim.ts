import { requireAbility, requireEffort } from '../../../agents/abilities.ts';
import { chooseAgent } from '../../../agents/presets/choose.ts';
import type { Config } from '../../../config/config.ts';
import { loadConfig } from '../../../config/load.ts';
import { expandPath } from '../../../config/paths.ts';
import { EXIT, UserError } from '../../../errors.ts';
import { findSharedBase } from '../../../git/shared-base.ts';
import type { Settings } from '../../../host/daemon/turns/flags.ts';
import { requireCheckout } from '../../../host/errand.ts';
import { findScope } from '../../../host/scope.ts';
import type { LaunchSettings } from '../../../runs/launch.ts';
import type { Target } from '../../../runs/queue/order.ts';
import { readRun } from '../../../runs/records.ts';
import type { Scope } from '../../../runs/scope.ts';
import { findSession } from '../../../runs/sessions/records.ts';
import { cardSourceOf, type Source, sourceOf } from '../../../runs/sessions/source.ts';
import { listWorkspaces } from '../../../workspaces/registered/records.ts';
import { requireAllowed } from '../../allow.ts';
import type { Asker } from '../with-runs.ts';
import type { CreateFlags } from './flags.ts';

/** Where a message goes, and how the agent there is run. */
export interface Aim {
  scope: Scope;
  config: Config;
  target: Target;
  settings: Settings;
  /** What the new session is a fork of. */
  forks?: Source;
}

export async function takeAim(asker: Asker, agent: string | undefined, flags: CreateFlags): Promise<Aim> {
  const { store, caller } = asker;
  const sourceId =
    flags.sessionId ?? flags.forkSession ?? (flags.forkSelf ? caller?.sessionId : undefined) ?? undefined;
  const session = sourceId === undefined ? undefined : findSession(store, sourceId, caller?.scope);
  const source = session ? sourceOf(store, session) : flags.forkSelf ? ownCard(asker) : undefined;
  const scope = source ?? (await newScope(asker, flags));
  const { config } = loadConfig(asker.paths, scope.repository);
  const choose = (name: string): ReturnType<typeof chooseAgent> => chooseAgent(store, config, name, caller?.scope);
  const { name, backend } = choose(agent ?? source?.agent ?? '');
  const aim = { scope, config };
  if (
    flags.allowDirty &&
    flags.workspace === undefined &&
    (flags.sessionId === undefined || session?.workspace === null)
  )
    throw new UserError('--allow-dirty is about a registered checkout. Add --workspace, or leave it out.', EXIT.usage);

  if (session && flags.sessionId !== undefined) {
    if (name !== session.agent)
      throw new UserError(
        `Session ${session.id} is one of ${session.agent}, not of ${name}. Leave the agent out.`,
        EXIT.usage,
      );
    return { ...aim, settings: session, target: { session: session.id, allowDirty: flags.allowDirty } };
  }

  const inherited = source?.agent === name ? source : undefined;
  const { model = inherited?.model ?? undefined, reasoningEffort = inherited?.reasoningEffort ?? undefined } = flags;
  const { branch, allowDirty } = flags;
  const named = caller && flags.base !== undefined ? await baseForAgent(scope, flags.base) : flags.base;
  const base = named ?? source?.base ?? undefined;
  const launch = { profile: config.profile, ...source?.launch, ...launchIn(flags) };
  requireEffort(backend, reasoningEffort);
  if ((launch.permissions ?? config.permissions) === 'ask') requireAbility(backend, 'permit');
  const opening = { agent: name, model, reasoningEffort, launch, visible: flags.visible ?? !caller };
  const settings = {
    agent: name,
    model: model ?? null,
    reasoningEffort: reasoningEffort ?? null,
    base: base ?? null,
    workspace: flags.workspace === undefined ? null : '',
    launch,
  };
  if (source) {
    requireAbility(backend, 'fork');
    if (source.backend !== null && source.backend !== backend)
      throw new UserError(
        `A fork keeps its backend, ${source.backend}, and ${name} runs ${backend}. Start a new session.`,
        EXIT.usage,
      );
    return { ...aim, settings, target: { ...opening, base }, forks: source };
  }
  const startsFrom = (caller && base === undefined && readRun(store, caller.runId)?.branch) || undefined;
  const workspace = flags.workspace && workspaceIn(asker, scope, flags.workspace);
  return { ...aim, settings, target: { ...opening, branch, base, startsFrom, workspace, allowDirty } };
}

/** In a form that cannot come to mean something else before the run starts. */
async function baseForAgent({ repository }: Scope, name: string): Promise<string> {
  const { ref, commit } = await findSharedBase(await requireCheckout(repository), name);
  return ref ?? commit;
}

function ownCard({ store, caller }: Asker): Source {
  const source = caller && cardSourceOf(store, caller);
  if (source) return source;
  const why = caller ? 'This run has no conversation that can be forked' : '--fork-self is for an agent in its sandbox';
  throw new UserError(`${why}. Name a session with --fork-session, or start a new one.`, EXIT.usage);
}

async function newScope({ paths, store, caller }: Asker, flags: CreateFlags): Promise<Scope> {
  if (caller) return caller.scope;
  return findScope(store, loadConfig(paths).config, flags, (root) => requireAllowed(paths, root));
}

/** Only what was typed, so that the rest follows the config, or the source of a fork. */
function launchIn(flags: CreateFlags): LaunchSettings {
  const { profile, sandbox, network, provider, permissions, parallel } = flags;
  const worktreeDir = flags.worktreeDir && expandPath(flags.worktreeDir);
  const switches = { ikwid: flags.ikwid || undefined, overlay: flags.overlay ? undefined : false };
  const all = { profile, sandbox, network, provider, permissions, parallel, worktreeDir, ...switches };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

function workspaceIn({ store }: Asker, scope: Scope, wanted: true | string): true | string {
  const all = listWorkspaces(store, scope);
  if (all.length === 0)
    throw new UserError(`${scope.project} has no workspace on this machine. Add one: vp workspace add`);
  const found = wanted === true || all.find(({ name, path }) => name === wanted || path === expandPath(wanted))?.name;
  if (found) return found;
  throw new UserError(
    `${scope.project} has no workspace "${wanted}". It has ${all.map(({ name }) => name).join(', ')}.`,
  );
}
