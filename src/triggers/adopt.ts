import { findAgent } from '../agents/presets/choose.ts';
import type { Config } from '../config/config.ts';
import type { Caller } from '../runs/caller.ts';
import { admit } from '../runs/queue/admit.ts';
import { type Run, readRun } from '../runs/records.ts';
import type { Store } from '../store/store.ts';
import type { Action, Definition } from './trigger.ts';

/**
 * Makes a trigger the calling agent's: within its caps, and no less confined than it is. That holds for whichever agent
 * last added, changed, resumed or ran it. It belongs in the transaction that saves the trigger.
 */
export function adopt(
  store: Store,
  config: Config,
  caller: Caller,
  { id, action }: { id?: string; action?: Action },
): Pick<Definition, 'maker' | 'launch'> {
  const { runId, sessionId, scope } = caller;
  // Or the place that it holds already would count against it.
  store.run("UPDATE triggers SET definition = json_remove(definition, '$.maker.delegates') WHERE id = ?", id ?? null);
  const session = action?.kind === 'agent' ? action.session : undefined;
  const { depth, launch } = admit(store, config, caller, session ? { session } : undefined);
  const { title, branch } = readRun(store, runId) as Run;
  const agent = findAgent(store, config, title, scope).backend;
  const delegates = action?.kind === 'agent' && (!session || session !== sessionId);
  return { launch, maker: { runId, sessionId, agent, branch, depth, delegates } };
}
