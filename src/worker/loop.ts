import { expireRunsIfDue } from '../runs/expiry.ts';
import { onDuty } from './fallback.ts';
import { landWaiting } from './landing/queue.ts';
import { type Outcome, ruleOf } from './outcome.ts';
import { currentPause } from './pauses.ts';
import { recover } from './recovery.ts';
import type { Shift } from './shift.ts';
import type { Closing } from './team.ts';
import { type Lull, takeTurn } from './turn.ts';
import type { Crew } from './work-card.ts';

// A stored pause can be lifted by a login that rings nobody.
const RECHECK_PAUSE_MS = 15_000;

/** One slot claims and works cards until there are none, it is stopped, or the worker cannot go on. */
export async function loop(shift: Shift, crew: Crew): Promise<Closing> {
  const { options, team, emit } = shift;
  const { presence } = crew;
  const { stop } = crew.patience;
  let shownPause: string | undefined;

  try {
    await recover(shift, crew, 'ended');
    await landWaiting(shift, crew);
    while (!stop.aborted) {
      const { news } = team;
      const turn = await takeTurn(shift, crew);
      const closing = 'worked' in turn ? await afterCard(turn.worked, turn.relayed) : await afterLull(turn, news);
      if (closing) return closing;
    }
  } catch (error) {
    if (error !== stop.reason && (error as Error).name !== 'AbortError') throw error;
  }
  const outcome = stop.reason as Outcome;
  return { reason: outcome.reason, failed: ruleOf(outcome).fatal ?? false, outcome };

  async function afterCard(outcome: Outcome, relayed: boolean): Promise<Closing | undefined> {
    const { fatal, pauses } = ruleOf(outcome);
    if (fatal) return { reason: outcome.reason, failed: true, outcome };
    if (outcome.kind === 'done') await landWaiting(shift, crew);
    if (pauses) for (const sites of [shift.sites, shift.fallback?.sites]) sites?.forget();
    team.metPause ||= pauses !== undefined;
    if (!relayed) team.worked++;
    team.news++;
    expireRunsIfDue(shift.store, shift.config.logs);
    return undefined;
  }

  /** `news` is the team's count from before the board was asked. */
  async function afterLull(lull: Lull, news: number): Promise<Closing | undefined> {
    // While another slot has a card, it may yet unlock a card or bring its own back.
    if (team.othersRest && ('spent' in lull || (options.pollMs === undefined && team.news === news))) {
      team.closing ??= closeFor(lull);
      return team.closing;
    }
    if ('spent' in lull) presence.rest('idle');
    else show(lull);
    if (team.news === news) await team.rest(waitMs(lull), stop);
    await landWaiting(shift, crew);
    return undefined;
  }

  function waitMs(lull: Lull): number {
    if ('paused' in lull) return Math.min(lull.paused.until - Date.now(), RECHECK_PAUSE_MS);
    return options.pollMs ?? Number.POSITIVE_INFINITY;
  }

  function closeFor(lull: Lull): Closing {
    if ('spent' in lull) {
      const paused = team.metPause && currentPause(onDuty(shift));
      const reason = team.worked === 1 ? 'Worked one task' : `Worked ${team.worked} tasks`;
      return paused ? closeFor({ paused }) : { reason, failed: false };
    }
    show(lull);
    if ('paused' in lull) return { reason: 'Paused', failed: lull.paused.fault };
    const none = options.mode === 'review' ? 'No task left to review' : 'No planned task left to claim';
    return { reason: lull.byBoard ? 'Paused' : none, failed: false };
  }

  function show(lull: Exclude<Lull, { spent: true }>): void {
    const reason = 'paused' in lull ? lull.paused.reason : lull.idle;
    const until = 'paused' in lull ? new Date(lull.paused.until).toISOString() : undefined;
    const pause = 'paused' in lull || lull.byBoard ? reason : undefined;
    if (pause) presence.rest('paused', until ? `${reason} (next try at ${until})` : reason);
    else presence.rest('idle');
    // The board should show the same for the slots in line.
    if (pause !== shownPause) team.wakeNext();
    shownPause = pause;
    if (reason === team.lastSaid || !(pause || team.othersRest)) return;
    team.lastSaid = reason;
    const known = team.worked === 0 && !team.held.size && !('paused' in lull && lull.paused.fresh);
    emit(pause ? { type: 'paused', reason, until, known } : { type: 'idle', reason });
  }
}
