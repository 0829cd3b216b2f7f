import { existsSync } from 'node:fs';
import type { Agent } from '../agents/agent.ts';
import { createAgent } from '../agents/create.ts';
import { chooseAgent } from '../agents/presets/choose.ts';
import { findPreset } from '../agents/presets/records.ts';
import { loadConfig } from '../config/load.ts';
import { expandPath, findPaths, type Paths } from '../config/paths.ts';
import { requireProfile } from '../config/profiles.ts';
import { EXIT, UserError } from '../errors.ts';
import { findRepository, type Repository } from '../git/checkout.ts';
import { becomeOwner } from '../store/owners.ts';
import { Store } from '../store/store.ts';
import { digest } from '../text/digest.ts';
import { requireReachable } from '../worker/budget.ts';
import { machineName } from '../worker/enlist.ts';
import type { WorkerEvent } from '../worker/events.ts';
import { fallbackOf } from '../worker/fallback.ts';
import { leaseMarginMs } from '../worker/lease.ts';
import { Notifier } from '../worker/notify/notifier.ts';
import { openNextSite } from '../worker/obstacles.ts';
import { type Patience, persist } from '../worker/patience.ts';
import { Uplink } from '../worker/served/uplink.ts';
import type { Shift, WorkOptions } from '../worker/shift.ts';
import { seatOf } from '../worker/slots.ts';
import { Team } from '../worker/team.ts';
import { createAcceptor } from './acceptor.ts';
import { findProject, openBoard } from './board.ts';
import { applyFlags } from './launch.ts';
import { createSites, type SiteFlags } from './sites.ts';

export interface ShiftRequest {
  project: string | undefined;
  flags: SiteFlags & { name?: string; repo?: string; boardUrl?: string; fallbackAgent?: string };
  options: Omit<WorkOptions, 'fingerprint'>;
  interrupt: AbortSignal;
  emit(event: WorkerEvent): void;
  /** May ask the user. Only for a repository that the user chose, never one that a card names. */
  requireAllowed(paths: Paths, directory: string): Promise<void>;
}

const CONNECT_MS = 10_000;

/** Wires a worker up, checking all that can be checked before a claim, and takes it all down after `use`. */
export async function withShift<Result>(
  request: ShiftRequest,
  use: (shift: Shift, connecting: Patience) => Promise<Result>,
): Promise<Result> {
  const { flags, options, interrupt, emit } = request;
  const onNotice = (text: string): void => emit({ type: 'notice', text });
  // First, so that git works while the rest is read.
  const finding = flags.repo === undefined ? repositoryHere(request.project) : requireRepository(flags.repo);
  finding.catch(() => {});
  const paths = findPaths();
  const loaded = loadConfig(paths);
  loaded.notices.forEach(onNotice);
  const config = applyFlags(loaded.config, flags);
  requireProfile(paths, config.profile);
  requireRoomInLease(options.leaseSeconds, config.sessionExitSeconds);

  const closers: (() => unknown)[] = [];
  try {
    const store = new Store(paths.state);
    closers.push(() => store.close());
    const agentFor = (chosen: SiteFlags): Agent => {
      const made = createAgent({ ...chosen, name: chosen.agent, store, config, paths, profile: config.profile });
      requireReachable('--budget', options.budget, made);
      requireReachable('--worker-budget', options.workerBudget, made);
      if (!flags.dryRun) chooseAgent(store, config, chosen.agent);
      return made;
    };
    const agent = agentFor(flags);
    const secondFlags = {
      ...flags,
      agent: flags.fallbackAgent ?? '',
      model: undefined,
      reasoningEffort: undefined,
      provider: undefined,
    };
    const second = flags.fallbackAgent === undefined ? undefined : agentFor(secondFlags);
    if (second?.name === agent.name && flags.provider === undefined) {
      throw new UserError(
        `--fallback-agent ${flags.fallbackAgent} would be at its limit too. Name another agent.`,
        EXIT.usage,
      );
    }
    const board = await openBoard({ ...config.board, url: flags.boardUrl ?? config.board.url }, store);
    closers.push(() => board.close());
    const ms = options.pollMs === undefined || flags.dryRun ? CONNECT_MS : Number.POSITIVE_INFINITY;
    const connecting = { ms, stop: interrupt, afterStopMs: 0, emit };
    const known = await finding;
    const forced = flags.repo === undefined ? undefined : known?.root;
    const project = await persist(connecting, () => findProject(board, request.project, known?.root));
    if (options.mode === 'review' && !(await persist(connecting, () => board.features())).reviews) {
      throw new UserError(`The board at ${board.id} has no reviews. Upgrade it, or use: vp board review`);
    }
    const fallback = project.repositoryLocalPath;
    const usual = forced ?? fallback;
    if (usual && existsSync(usual)) await request.requireAllowed(paths, usual);

    const owner = await becomeOwner(store);
    closers.push(owner.close);
    const sites = createSites({
      flags,
      paths,
      store,
      owner: owner.id,
      known,
      forced,
      fallback,
      allowedRemotes: config.allowedRemotes,
      recycle: options.max > 1,
      onNotice,
    });
    closers.push(sites.close);
    const name =
      flags.name ?? `${agent.preset ?? agent.name}${options.mode === 'review' ? '-review' : ''}@${machineName()}`;
    const site = await sites.usual(interrupt);
    const relief = second && { agent: second, sites: sites.with(secondFlags) };
    await relief?.sites.usual(interrupt);
    const missingLogin = agent.missingLogin() ?? second?.missingLogin();
    if (missingLogin) throw new UserError(missingLogin);

    const { env, sandbox, network, model, provider, base, verifyOn, verify, setup, worktreeDir } = flags;
    const fingerprint = digest(site?.config ?? config, [
      env,
      sandbox,
      network,
      model,
      provider,
      base,
      verifyOn,
      verify,
      setup,
      worktreeDir,
      forced,
      [flags.land, flags.push, flags.pr],
      findPreset(store, flags.agent)?.updatedAt,
    ]);
    const seat = seatOf({ board, project }, name);
    const uplink = new Uplink(board, store);
    closers.push(() => uplink.close());
    const notifier = new Notifier({ config, store, seat, name, project, emit });
    closers.push(() => notifier.close());
    const tell = (event: WorkerEvent): void => {
      uplink.hear(event);
      emit(event);
      notifier.hear(event);
    };
    const acceptor = createAcceptor({ board, store, root: usual, flags }, tell);
    const parts = { config, paths, store, owner, board, project, agent, sites, uplink, acceptor, emit: tell };
    const shift: Shift = {
      ...parts,
      name,
      seat,
      fallback: relief,
      team: new Team(seat),
      options: { ...options, fingerprint },
    };
    for (const one of site ? [] : [shift, fallbackOf(shift)]) if (one) await openNextSite(one, interrupt);
    return await use(shift, connecting);
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

async function repositoryHere(project: string | undefined): Promise<Repository | undefined> {
  return project === undefined ? findRepository(process.cwd()) : undefined;
}

async function requireRepository(given: string): Promise<Repository> {
  const path = expandPath(given);
  const repository = await findRepository(path);
  if (repository) return repository;
  throw new UserError(
    `--repo ${given} ${existsSync(path) ? 'is not a git repository' : 'does not exist'}. Name a checkout.`,
  );
}

function requireRoomInLease(leaseSeconds: number, sessionExitSeconds: number): void {
  if (leaseMarginMs(leaseSeconds, sessionExitSeconds) <= leaseSeconds * 500) return;
  throw new UserError(
    `A lease of ${leaseSeconds}s is too short to stop an agent within sessionExitSeconds (${sessionExitSeconds}). Raise --lease.`,
    EXIT.usage,
  );
}
