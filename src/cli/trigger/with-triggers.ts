import type { Config } from '../../config/config.ts';
import { loadConfig } from '../../config/load.ts';
import { expandPath, findPaths, type Paths } from '../../config/paths.ts';
import { UserError } from '../../errors.ts';
import { findCheckout } from '../../git/checkout.ts';
import { type Caller, callerOf } from '../../runs/caller.ts';
import { Store } from '../../store/store.ts';
import { findTrigger } from '../../triggers/records.ts';
import { labelOf, type Trigger, type TriggerKind } from '../../triggers/trigger.ts';

/** What a command that changes triggers works with. */
export interface Desk {
  paths: Paths;
  store: Store;
  config: Config;
  caller: Caller | undefined;
}

export async function withDesk(folder: string | undefined, work: (desk: Desk) => Promise<void>): Promise<void> {
  const paths = findPaths();
  const store = new Store(paths.state);
  try {
    const caller = callerOf(store);
    const root = caller?.scope.repository ?? (await findCheckout(expandPath(folder ?? '.')));
    await work({ paths, store, caller, config: loadConfig(paths, root).config });
  } finally {
    store.close();
  }
}

/** An agent may change only what agents made. A person's trigger may run commands on the host. */
export function findToChange(store: Store, caller: Caller | undefined, kind: TriggerKind, reference: string): Trigger {
  const trigger = findTrigger(store, kind, reference, caller?.scope);
  if (!caller || trigger.maker) return trigger;
  throw new UserError(`A person made the ${labelOf(trigger)}, so an agent cannot change or run it. Ask them to.`);
}
