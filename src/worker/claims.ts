import { type ClaimReply, type ClaimRequest, isBoardError } from '../board/board.ts';
import { type Memory, memory } from '../store/memory.ts';
import type { Rule } from './outcome.ts';
import { reviewedByOtherSlots } from './review/own-reviews.ts';
import { modeField, type Shift } from './shift.ts';

const MOST_EXCLUDED = 50;

type Ask = (request: ClaimRequest) => Promise<ClaimReply>;

type Chooser = Pick<Shift, 'store' | 'board' | 'project' | 'name' | 'seat' | 'options' | 'team'>;

/** Chooses the next card: one that this name already holds, else the board's first, with failed cards last. */
export class Claims {
  readonly #shift: Chooser;
  /** Task ids, oldest setback first. Stored, so that cron's next run does not start on the same card. */
  readonly #behind: Memory<string[]>;
  /** A predecessor, or a claim that was lost, late or delivered twice, may have left us holding a card. */
  #mayHold = true;
  #preferred: string | undefined;

  constructor(shift: Chooser) {
    const { store, board, project, options } = shift;
    this.#shift = shift;
    // A worker that runs out of cards empties the list, so only those that choose among the same cards share one.
    this.#behind = memory(
      store,
      'behind',
      board.id,
      project.id,
      options.mode,
      `${options.minReadiness ?? 0}`,
      ...options.labels,
    );
  }

  /** Renews a claim that this name holds without working on it, if there may be one. */
  async held(): Promise<ClaimReply | undefined> {
    if (!this.#mayHold) return undefined;
    const { board, project, name, options } = this.#shift;
    const tasks =
      options.mode === 'review'
        ? (await board.heldReviews(project.id, name)).map(({ ideaId }) => ({ id: ideaId }))
        : await board.tasks(project.id, { assignee: name });
    const only = tasks.length > 0 && options.task !== undefined && (await board.task(options.task)).id;
    for (const { id } of tasks.filter((task) => !only || task.id === only)) {
      // It may have been assigned by hand, not claimed.
      const reply = await this.#claimIfFree(id);
      if (reply) return reply;
    }
    return undefined;
  }

  /** Ask `held` first, each time. */
  async next(): Promise<ClaimReply> {
    this.#mayHold = true;
    const preferred = this.#preferred && (await this.#claimIfFree(this.#preferred));
    this.#preferred = undefined;
    const reply = preferred || (await this.#ask((request) => this.#shift.board.claim(request), true));
    // While cards keep coming, a stray claim can wait, and the look for it is saved.
    this.#mayHold = !reply.claimed;
    return reply;
  }

  /** Makes this the next card, if it is still to be had. */
  prefer(taskId: string): void {
    this.#preferred = taskId;
  }

  peek(): Promise<ClaimReply> {
    return this.#ask((request) => this.#shift.board.peek(request), false);
  }

  async noteEnding(taskId: string, { yields, shunned }: Rule): Promise<void> {
    this.#shift.store.transaction(() => {
      const before = this.#behind.read() ?? [];
      const others = before.filter((id) => id !== taskId);
      if (yields || others.length < before.length)
        this.#behind.write((yields ? [...others, taskId] : others).slice(-MOST_EXCLUDED));
    });
    if (shunned) this.#shift.team.shunned.set(taskId, await this.#updatedAt(taskId));
  }

  #ask(ask: Ask, forReal: boolean): Promise<ClaimReply> {
    const { board, options, team } = this.#shift;
    if (options.mode !== 'review') return this.#choose(ask, forReal, []);
    // In turn, so that each slot sees the review that the last one began.
    return team.inTurn(async () => {
      const ours = await reviewedByOtherSlots(this.#shift);
      const cannotExclude =
        options.task === undefined
          ? ours.length > MOST_EXCLUDED
          : ours.length > 0 && ours.includes((await board.task(options.task)).id);
      if (cannotExclude) return { claimed: false, reason: 'What this worker has reviewed waits for another reviewer' };
      return this.#choose(ask, forReal, ours);
    });
  }

  async #choose(ask: Ask, forReal: boolean, barred: string[]): Promise<ClaimReply> {
    const { shunned, held } = this.#shift.team;
    const excluding = (ids: string[]): Promise<ClaimReply> =>
      ask({
        ...this.#request(),
        exclude: [...new Set([...barred, ...held, ...[...ids, ...shunned.keys()].reverse()])].slice(0, MOST_EXCLUDED),
      });
    const behind = this.#behind.read() ?? [];
    const reply = await excluding(behind);
    if (reply.claimed || reply.paused || behind.length + shunned.size === 0) return reply;
    // Nothing else is left, so the failed cards get their next round, and a cancelled one its turn once it has changed.
    for (const [id, updatedAt] of shunned) {
      const current = await this.#updatedAt(id);
      if (updatedAt === undefined) shunned.set(id, current);
      else if (current !== undefined && current !== updatedAt) shunned.delete(id);
    }
    if (forReal) this.#behind.forget();
    return excluding([]);
  }

  async #claimIfFree(task: string): Promise<ClaimReply | undefined> {
    const reply = await this.#shift.board.claim({ ...this.#request(), task }).catch((error: unknown) => {
      if (!isBoardError(error, 'conflict', 'not-found')) throw error;
    });
    return reply?.claimed ? reply : undefined;
  }

  #request(): ClaimRequest {
    const { project, name, options } = this.#shift;
    const { task, labels, minReadiness, leaseSeconds } = options;
    return { project: project.id, assignee: name, task, labels, minReadiness, leaseSeconds, ...modeField(options) };
  }

  async #updatedAt(taskId: string): Promise<string | undefined> {
    return (await this.#shift.board.card(taskId).catch(() => undefined))?.updatedAt;
  }
}
