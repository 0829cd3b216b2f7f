import type { Usage } from '../agents/agent.ts';
import { addUsage, NO_USAGE, usageSince } from '../agents/usage.ts';
import { type Memory, memory } from '../store/memory.ts';
import { describeSpending, leftOf } from './budget.ts';
import { type Entry, writeEntry } from './journal.ts';
import type { Outcome } from './outcome.ts';
import type { Shift } from './shift.ts';

/** Charges one turn to its attempt, its card and the worker, and holds it to their budgets. */
export class Meter {
  readonly #shift: Shift;
  readonly #entry: Entry;
  readonly #card: Memory<Usage>;
  readonly #overspent = new AbortController();
  #turn = NO_USAGE;

  constructor(shift: Shift, entry: Entry) {
    this.#shift = shift;
    this.#entry = entry;
    this.#card = memory(shift.store, 'spent', shift.board.id, entry.task.id, shift.options.mode);
    this.enforce();
  }

  /** Aborts, with an Outcome, once a budget is spent. */
  get overspent(): AbortSignal {
    return AbortSignal.any([this.#overspent.signal, this.#shift.team.overspent.signal]);
  }

  /** The most that the turn may cost. */
  get dollarsLeft(): number | undefined {
    const least = Math.min(...this.#dollarsLeft());
    return Number.isFinite(least) ? Number(least.toFixed(8)) : undefined;
  }

  /** Takes the turn's figure so far. It is stored at once, so that a crash forgets nothing. */
  read(turn: Usage): void {
    const { store, seat, team } = this.#shift;
    const more = usageSince(this.#turn, turn);
    this.#turn = addUsage(this.#turn, more);
    team.used = addUsage(team.used, more);
    this.#entry.usage = addUsage(this.#entry.usage ?? NO_USAGE, more);
    store.transaction(() => {
      this.#card.write(addUsage(this.#cardUsed(), more));
      writeEntry(store, seat, this.#entry);
    });
  }

  /** Whether the turn used tokens that no budget in dollars can count, as with a model that the agent cannot price. */
  get unpriced(): boolean {
    return this.dollarsLeft !== undefined && this.#turn.outputTokens > 0 && this.#turn.costUsd === undefined;
  }

  /** `stoppedItself`: the agent says that it has reached `dollarsLeft`, though its figures may fall just short. */
  enforce(stoppedItself = false): void {
    const { team, options } = this.#shift;
    const { budget, workerBudget } = options;
    const [card, worker] = this.#dollarsLeft();
    if (budget && (leftOf(budget, this.#cardUsed()) <= 0 || (stoppedItself && card <= worker))) {
      const figures = describeSpending(budget, this.#cardUsed());
      const reason =
        options.mode === 'review'
          ? `The task's reviews have used their budget: ${figures}.`
          : `The task has used its budget: ${figures}. Its work is kept. To go on, raise --budget and unblock it.`;
      this.#overspent.abort({ kind: 'over-budget', reason } satisfies Outcome);
    }
    if (workerBudget && (leftOf(workerBudget, team.used) <= 0 || (stoppedItself && worker < card))) {
      const reason = `The worker has used its budget: ${describeSpending(workerBudget, team.used)}.`;
      team.closing ??= { reason, failed: false };
      team.overspent.abort({ kind: 'worker-budget', reason } satisfies Outcome);
    }
  }

  #cardUsed(): Usage {
    return this.#card.read() ?? NO_USAGE;
  }

  #dollarsLeft(): [card: number, worker: number] {
    const { team, options } = this.#shift;
    const [card, worker] = [options.budget, options.workerBudget].map((one) =>
      one?.unit === 'dollars' ? one : undefined,
    );
    return [leftOf(card, this.#cardUsed()), leftOf(worker, team.used)];
  }
}
