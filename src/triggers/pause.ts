import type { Store } from '../store/store.ts';
import { selectTriggers, setState } from './records.ts';
import type { Trigger } from './trigger.ts';

/** Pauses the triggers that would be stranded without this agent or session, and returns them. Ring the daemon after. */
export function pauseTriggersOf(store: Store, gone: { agent: string } | { session: string }): Trigger[] {
  const [what, name] = 'agent' in gone ? ['agent', gone.agent] : ['session', gone.session];
  const clause = `state = 'active' AND (definition ->> ('$.action.' || ?1) = ?2
    OR (?1 = 'agent' AND definition ->> '$.action.session' IN (SELECT id FROM sessions WHERE agent = ?2)))`;
  return store.transaction(() => {
    const stranded = selectTriggers(store, clause, what, name);
    for (const { id } of stranded) setState(store, id, 'paused', `Its ${what} ${name} was removed or disabled.`);
    return stranded;
  });
}
