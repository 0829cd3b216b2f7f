import type { Session } from '../../../runs/sessions/records.ts';
import { readVariables } from '../../../runs/sessions/variables.ts';
import type { Store } from '../../../store/store.ts';
import type { SiteFlags } from '../../sites.ts';

/** The flags that a worker would be given to run the session's agent. */
export function flagsOf(
  store: Store,
  {
    agent,
    model,
    reasoningEffort,
    base,
    launch,
  }: Pick<Session, 'agent' | 'model' | 'reasoningEffort' | 'base' | 'launch'>,
): SiteFlags {
  const { profile, sandbox, network, provider, worktreeDir, ikwid = false, overlay = true } = launch;
  return {
    ...{ agent, profile, sandbox, network, provider, worktreeDir, ikwid, overlay },
    model: model ?? undefined,
    reasoningEffort: reasoningEffort ?? undefined,
    base: base ?? undefined,
    env: readVariables(store, launch.variables),
    fetch: true,
  };
}
