import { loadConfig } from '../config/load.ts';
import { findPaths, type Paths } from '../config/paths.ts';
import { settleOrphans } from '../runs/records.ts';
import { becomeOwner, ringAll } from '../store/owners.ts';
import type { WorkerEvent } from '../worker/events.ts';
import { land, notInReview } from '../worker/landing/land.ts';
import type { Method } from '../worker/landing/receipt.ts';
import { awaitsReview } from '../worker/landing/work-of.ts';
import { persist } from '../worker/patience.ts';
import { type Desk, locateLanding } from './handed-over.ts';
import { createSites, type SiteFlags } from './sites.ts';

export type AcceptFlags = Desk['flags'] &
  Pick<SiteFlags, 'env' | 'fetch' | 'setup' | 'verify' | 'verifyOn' | 'sandbox' | 'network' | 'profile'> & {
    agent?: string;
  };

export interface Acceptance {
  key: string;
  /** The tip that the person was shown. */
  seen?: string;
  /** Its reason is an Outcome. */
  signal: AbortSignal;
  emit(event: WorkerEvent): void;
  requireAllowed(paths: Paths, directory: string): Promise<void>;
}

const PATIENCE_MS = 10_000;

/** Lands one card for a person, with the settings that it was worked with. Rejects if it has to stay where it is. */
export async function accept(desk: Desk & { flags: AcceptFlags }, request: Acceptance): ReturnType<typeof land> {
  const { board, store } = desk;
  const { key, seen, signal, emit } = request;
  const patience = { ms: PATIENCE_MS, stop: signal, afterStopMs: PATIENCE_MS, emit };
  const card = await persist(patience, () => board.card(key));
  if (!awaitsReview(card) && card.column !== 'done') throw notInReview(card);
  const { repository, base, receipt } = await locateLanding(desk, card);
  const paths = findPaths();
  await request.requireAllowed(paths, repository.root);
  const { config } = loadConfig(paths, repository.root);
  const { cannotVerify, ...recalled } = recall(receipt?.method, desk.flags);
  const flags = { agent: config.defaultAgent, overlay: true, ikwid: false, ...recalled, base: base.ref ?? base.commit };

  const owner = await becomeOwner(store);
  const onNotice = (text: string): void => emit({ type: 'notice', text });
  const place = { forced: repository.root, fallback: undefined, recycle: false };
  const sites = createSites({ flags, paths, store, owner: owner.id, ...place, onNotice });
  try {
    await settleOrphans(store);
    const site = await sites.open(repository.root, signal);
    const shift = { board, store, owner, config, emit, options: {} };
    const task = { id: card.ideaId, key: card.key, title: card.title };
    emit({ type: 'landing', task: card.key, base: base.name });
    return await land({ shift, site, task, unattended: false, seen, cannotVerify, patience, signal });
  } finally {
    await sites.close();
    owner.close();
    // A worker that polls a remote board can start on what this has unblocked or sent back.
    await ringAll(store);
  }
}

/** The flags, over what is remembered. Whatever neither has comes from the config. */
function recall(method: Method | undefined, flags: AcceptFlags): AcceptFlags & { cannotVerify?: string } {
  if (!method) return flags;
  const { withheld, byRepository, ...remembered } = method;
  // Left to the config, which refuses to run a repository's command on the host.
  if (flags.sandbox === 'none' || flags.verifyOn === 'host') for (const name of byRepository) delete remembered[name];
  const exported = withheld.env.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]]));
  const env = { ...remembered.env, ...Object.fromEntries(exported), ...flags.env };
  const missing = [
    ...withheld.env.flatMap((name) => (name in env ? [] : `-e ${name}=VALUE`)),
    ...withheld.commands.flatMap((name) => (flags[name] ? [] : `--${name} COMMAND`)),
  ];
  const cannotVerify =
    missing.length > 0
      ? `Verify has to run again, and what may be secret was not stored. Pass: ${missing.join(' ')}`
      : undefined;
  return { ...remembered, ...flags, env, cannotVerify };
}
