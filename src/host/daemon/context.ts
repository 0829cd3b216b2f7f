import type { Config } from '../../config/config.ts';
import type { Paths } from '../../config/paths.ts';
import type { Run } from '../../runs/records.ts';
import type { Owner } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';
import type { WorkerEvent } from '../../worker/events.ts';
import type { OpenSites, SiteFlags } from '../sites.ts';

/** What the daemon hands to each of its parts. */
export interface DaemonContext {
  paths: Paths;
  /** The user's config as it was at the start. A site has the current one. */
  config: Config;
  store: Store;
  owner: Owner;
  /** It was started by a command that needed it, and leaves when nothing does. */
  onDemand: boolean;
  /** Aborts when the daemon stops. Its reason is an Outcome. */
  signal: AbortSignal;
  /** Repositories readied with these flags. The caller closes them. */
  sitesFor(flags: SiteFlags): OpenSites;
  /** Has the daemon look at the queue again, and at whether it is still needed. */
  dispatch(): void;
  /** Once for each queued run, whoever ended it, inside the transaction that marks it as followed up. */
  onRunEnded(listener: (run: Run) => void): () => void;
  /** A hint that some queued run may have changed. */
  onRunChanged(listener: () => void): () => void;
  emit(event: WorkerEvent): void;
}

/** A part of the daemon that has work besides the queue. */
export interface Duty {
  /** Keeps an on-demand daemon alive. It is asked inside the transaction in which the daemon would leave. */
  busy(): boolean;
  /** Called once the runs have ended. */
  close(): Promise<void>;
}
