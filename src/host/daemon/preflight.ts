import type { Config } from '../../config/config.ts';
import type { Paths } from '../../config/paths.ts';
import { requireProfile } from '../../config/profiles.ts';
import { UserError } from '../../errors.ts';
import { liveDaemon } from '../../runs/daemon/post.ts';
import { shellSettings } from '../../sandbox/toolchains/shell-settings.ts';
import type { Store } from '../../store/store.ts';
import { createSites, type SiteFlags } from '../sites.ts';
import { compareEnvironment, variablesNeeded } from './environment.ts';

export interface Preflight {
  paths: Paths;
  store: Store;
  config: Config;
  repository: string;
  flags: SiteFlags;
  /** A person typed the command, in a shell whose toolchains runs should have. */
  byPerson: boolean;
  onNotice(text: string): void;
}

const RESTART = 'vp daemon stop && vp daemon start';

/** Finds out what would make a run fail at its start, while there is still a terminal to say it in. */
export async function preflight({
  paths,
  store,
  config,
  repository,
  flags,
  byPerson,
  onNotice,
}: Preflight): Promise<void> {
  requireProfile(paths, flags.profile ?? config.profile);
  const daemon = await liveDaemon(store);
  if (daemon && !daemon.stopping) {
    const which = `The running daemon (process ${daemon.pid})`;
    if (daemon.configDirectory !== paths.config)
      throw new UserError(
        `${which} reads the config in ${daemon.configDirectory}, not ${paths.config}. Run: ${RESTART}`,
      );
    const needed = variablesNeeded(config, flags.provider, flags.env);
    const { missing, different, onlyThere } = compareEnvironment(store, daemon.owner, needed);
    if (missing.length > 0)
      throw new UserError(`${which} was started without ${missing.join(', ')}. To give it yours, run: ${RESTART}`);
    if (different.length > 0)
      onNotice(`${which} has another value of ${different.join(', ')}. To give it yours, run: ${RESTART}`);
    // We lack a key that the daemon has, so only the daemon can try the rest.
    if (onlyThere.length > 0) return;
  }
  if (byPerson) shellSettings(store, repository, true);
  const request = { paths, store, owner: '', forced: undefined, fallback: undefined, recycle: false, onNotice };
  const { agent } = await createSites({ ...request, flags: { ...flags, dryRun: true } }).open(repository);
  const missingLogin = agent.missingLogin();
  if (missingLogin) throw new UserError(missingLogin);
}
