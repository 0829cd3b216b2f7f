import type { Session } from '../../../runs/sessions/records.ts';
import { readVariables } from '../../../runs/sessions/variables.ts';
import type { Store } from '../../../store/store.ts';
import type { SiteFlags } from '../../sites.ts';

export type Settings = Pick<Session, 'agent' | 'model' | 'reasoningEffort' | 'base' | 'launch'> &
  Partial<Pick<Session, 'workspace'>>;

/** The flags that a worker would be given to run the session's agent. */
export function flagsOf(
  store: Store,
  { agent, model, reasoningEffort, base, workspace = null, launch }: Settings,
): SiteFlags {
  const { profile, sandbox, network, provider, worktreeDir, ikwid = false, overlay = true } = launch;
  return {
    ...{ agent, profile, sandbox, network, provider, worktreeDir, ikwid, overlay },
    model: model ?? undefined,
    reasoningEffort: reasoningEffort ?? undefined,
    // A registered checkout finds its own base, which may be only on its origin.
    base: (workspace === null && base) || undefined,
    env: readVariables(store, launch.variables),
    fetch: true,
  };
}
