import type { Config } from '../../config/config.ts';
import { UserError } from '../../errors.ts';
import type { Store } from '../../store/store.ts';
import type { Caller } from '../caller.ts';
import { confinementOf, extraFreedom, type LaunchSettings } from '../launch.ts';
import { type Run, readRun } from '../records.ts';
import { findSession, type Session } from '../sessions/records.ts';
import { readVariables } from '../sessions/variables.ts';
import type { Target } from './order.ts';

// Depth and fan-out leave room for an agent that answers each callback by delegating again, for ever.
const MOST_DESCENDANTS = 200;

/** What an agent's order must carry, so that its runs are no less confined than the agent is. */
export interface Admission {
  depth: number;
  launch: LaunchSettings;
}

/** Checks that an agent may give this work. The caps hold only if `enqueue` follows in the same transaction. */
export function admit(store: Store, config: Config, caller: Caller, target?: Target): Admission {
  const run = readRun(store, caller.runId) as Run;
  const toItself =
    target && 'session' in target && requireReach(store, config, caller, target.session).id === caller.sessionId;
  const depth = toItself ? run.depth : run.depth + 1;
  if (depth > config.delegation.depth) {
    throw new UserError(
      `Delegation stops at a depth of ${config.delegation.depth} (delegation.depth), and you are at ${run.depth}. Do this work yourself.`,
    );
  }
  const children = `SELECT COUNT(*) AS runs FROM runs child INDEXED BY runs_unfinished JOIN runs parent ON parent.id = child.parentRunId
    WHERE child.finishedAt IS NULL AND child.callbackOf IS NULL AND (parent.id = ? OR parent.sessionId = ?)`;
  // A trigger that works in another session keeps a place, whether or not it has a live run just now.
  const triggers = `SELECT COUNT(*) AS runs FROM triggers WHERE state != 'finished' AND definition ->> '$.maker.delegates'
    AND (definition ->> '$.maker.runId' = ? OR definition ->> '$.maker.sessionId' = ?)
    AND NOT EXISTS (SELECT 1 FROM firings WHERE triggerId = triggers.id AND status IN ('started', 'planning'))`;
  const tally = (sql: string): number => store.get<{ runs: number }>(sql, run.id, run.sessionId)?.runs ?? 0;
  const unfinished = tally(children) + tally(triggers);
  if (unfinished >= config.delegation.fanOut) {
    throw new UserError(
      `You have ${unfinished} unfinished runs, schedules or watches already, which is the most (delegation.fanOut). Wait for one to end, or cancel one.`,
    );
  }
  const family = "SELECT COUNT(*) AS runs FROM runs WHERE rootRunId = ? AND kind = 'agent'";
  if ((store.get<{ runs: number }>(family, run.rootRunId ?? run.id)?.runs ?? 0) >= MOST_DESCENDANTS) {
    throw new UserError(
      `One request has led to ${MOST_DESCENDANTS} runs, which is the most. Finish, and say what is left.`,
    );
  }
  return { depth, launch: { ...launchOf(store, caller), ikwid: undefined } };
}

/** The session, if the agent may tell it what to do. Through a less confined one it could do what it may not itself. */
export function requireReach(store: Store, config: Config, caller: Caller, reference: string): Session {
  const session = findSession(store, reference, caller.scope);
  if (session.id === caller.sessionId) return session;
  const freedom = freedomOf(store, config, session, launchOf(store, caller));
  if (!freedom) return session;
  throw new UserError(`Session ${session.id} ${freedom}, so you cannot give it work. Start a new session, or fork it.`);
}

function freedomOf(store: Store, config: Config, session: Session, own: LaunchSettings): string | undefined {
  if (session.workspace !== null) return 'works in a registered checkout';
  const ours = readVariables(store, own.variables);
  const theirs = Object.entries(readVariables(store, session.launch.variables));
  if (theirs.some(([name, value]) => ours[name] !== value && !name.startsWith('VP_STUB_')))
    return 'has variables that you lack';
  return extraFreedom({ ...confinementOf(config), ...session.launch }, own);
}

function launchOf(store: Store, { runId }: Caller): LaunchSettings {
  const launch = store.get<{ launch: string | null }>('SELECT launch FROM runs WHERE id = ?', runId)?.launch;
  if (launch) return JSON.parse(launch) as LaunchSettings;
  throw new UserError('Only the run of an agent can give work to others.');
}
