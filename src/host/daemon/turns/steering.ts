import { messageOf } from '../../../errors.ts';
import { begin, endRun, fallBack, noteStage } from '../../../runs/queue/states.ts';
import type { LiveRun } from '../../../runs/supervisor.ts';
import { oneLine } from '../../../text/plain.ts';
import type { DaemonContext } from '../context.ts';

const UNKNOWN = 'The turn that it was sent into ended without saying whether the agent had read it.';

/** Lets messages join one turn while it is live. */
export class Steering {
  readonly #context: DaemonContext;
  readonly #turnId: string;
  readonly #pending = new Set<Promise<void>>();
  readonly #unknown: string[] = [];
  #turn: { live: LiveRun; textOf(id: string): string } | undefined;

  constructor(context: DaemonContext, turnId: string) {
    this.#context = context;
    this.#turnId = turnId;
  }

  open(live: LiveRun, textOf: (id: string) => string): void {
    this.#turn = { live, textOf };
    this.#context.dispatch();
  }

  shut(): void {
    this.#turn = undefined;
  }

  /** False when the turn takes no messages now. */
  offer(id: string): boolean {
    const { store, owner, dispatch, emit } = this.#context;
    if (!this.#turn) return false;
    const { live, textOf } = this.#turn;
    const text = textOf(id);
    // Recorded first: a message that may have been read is never taken for one that was not sent.
    const joined = store.transaction(() => {
      if (!begin(store, id, owner.id, this.#turnId)) return false;
      noteStage(store, id, 'sent');
      return true;
    });
    if (!joined) return true;
    const sending = live
      .steer(text)
      .then((answer) => {
        if (answer === 'refused') return fallBack(store, id);
        if (answer === 'unknown') return void this.#unknown.push(id);
        noteStage(store, id, 'heard');
        live.note(`Run ${id} joined this turn: ${oneLine(text, 500)}`);
      })
      .catch((error: unknown) => emit({ type: 'notice', text: `Could not steer run ${id}: ${messageOf(error)}` }))
      .finally(() => {
        this.#pending.delete(sending);
        dispatch();
      });
    this.#pending.add(sending);
    return true;
  }

  /** Once the agent is dead: the runs that share its turn. `over` is false for a turn that will be taken again. */
  async joined(over: boolean): Promise<string[]> {
    const { store, owner } = this.#context;
    this.shut();
    await Promise.all(this.#pending);
    for (const id of over ? this.#unknown : []) {
      store.run('UPDATE runs SET turnRunId = NULL WHERE id = ?', id);
      endRun(store, id, { status: 'failed', detail: UNKNOWN });
    }
    const sql = "SELECT id FROM runs WHERE owner = ? AND status = 'running' AND turnRunId = ?";
    return store.all<{ id: string }>(sql, owner.id, this.#turnId).map(({ id }) => id);
  }
}
