// A fault of the machine or the login would fail every run in turn, so it holds them in the queue instead.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { HELD } from '../../../runs/queue/states.ts';
import type { Run } from '../../../runs/records.ts';
import { postNotice } from '../../../runs/requests/notices.ts';
import type { Session } from '../../../runs/sessions/records.ts';
import { type Memory, memory } from '../../../store/memory.ts';
import { digest } from '../../../text/digest.ts';
import { oneLine } from '../../../text/plain.ts';
import { localTime } from '../../../text/time.ts';
import { diskProblem } from '../../../worker/disk.ts';
import { Notifier } from '../../../worker/notify/notifier.ts';
import { type Outcome, ruleOf } from '../../../worker/outcome.ts';
import { currentPause, forgetFault, notePause, type Pausable, watchPause } from '../../../worker/pauses.ts';
import { signatureOf } from '../../../worker/repeats.ts';
import type { Site } from '../../../worker/shift.ts';
import type { DaemonContext } from '../context.ts';
import { likenessOf, type Rest } from './rests.ts';

interface Streak {
  signature: string;
  sessions: string[];
  /** When the last of them failed. */
  at: string;
}

const UNNAMED_LIMIT_MS = 1_800_000;
const FAILURES_LET_THROUGH = 2;
const UNKNOWN_MODEL = /\b404\b|not found|not exist/i;
const NO_AGENT = { name: '', loginStamp: () => '' };

/** Decides whether one run, and those like it, must wait. */
export class Holds {
  readonly #context: DaemonContext;
  readonly #run: Run;
  readonly #session: Session;
  /** The gist of the fault that a person was last told of. */
  readonly #told: Memory<string>;
  readonly #machine: Pausable;
  #login: Pausable | undefined;

  constructor(context: DaemonContext, run: Run, session: Session) {
    const { store, paths, config } = context;
    this.#context = context;
    this.#run = run;
    this.#session = session;
    const settings = [join(paths.config, 'config.yaml'), join(session.repository, '.vibepod/config.yaml')];
    const stamp = (): string => [...settings.map(changedAt), this.#login?.agent.loginStamp()].join();
    const options = {
      usageLimitWaitMs: UNNAMED_LIMIT_MS,
      get fingerprint() {
        return stamp();
      },
    };
    const team = { seat: `tasks ${digest(likenessOf(session, config).machine)}` };
    this.#told = memory(store, 'told-hold', team.seat);
    this.#machine = { store, paths, config, options, team, agent: NO_AGENT };
  }

  /** What is known to stand in the way, without starting the agent. */
  before({ config, agent }: Site, folders: string[]): Rest | undefined {
    const { store, paths } = this.#context;
    const options = { provider: this.#session.launch.provider, usageLimitWaitMs: UNNAMED_LIMIT_MS, fingerprint: '' };
    this.#login = { store, paths, config, agent, options, team: { seat: 'daemon' } };
    const look = (): string | undefined => agent.missingLogin() ?? diskProblem([paths.state, ...folders]);
    const fault = look();
    if (!fault) return restDuring(this.#login, 'login');
    return { about: 'login', fault, waiting: heldBy(fault), until: Number.POSITIVE_INFINITY, isOver: () => !look() };
  }

  /** Whose fault a failure is, as far as other runs go. */
  weigh(outcome: Outcome): Outcome {
    if (outcome.kind !== 'login-fault') return this.#weighRepeats(outcome);
    const { agent, model } = this.#session;
    // A session's model cannot be changed, so waiting would not mend it.
    if (model !== null && UNKNOWN_MODEL.test(outcome.reason)) return { ...outcome, kind: 'refused' };
    // The fault may lie with the model that it chose, and must not pause all else on the login.
    return model !== null || agent !== this.#login?.agent.name ? { ...outcome, kind: 'machine-fault' } : outcome;
  }

  /** A failure that spreads from session to session is the machine's, for the runs that were queued when it began. */
  #weighRepeats(outcome: Outcome): Outcome {
    const { id, title, branch } = this.#session;
    const remembered = memory<Streak>(this.#context.store, 'streak', this.#machine.team.seat);
    const streak = remembered.read();
    if (streak && outcome.kind === 'done') remembered.forget();
    if (outcome.kind !== 'agent-failed' && outcome.kind !== 'no-workspace') return outcome;
    const signature = digest(signatureOf({ task: { id, key: id, title }, branch: branch ?? '' }, outcome));
    const others = streak?.signature === signature ? streak.sessions.filter((other) => other !== id) : [];
    if (streak && others.length >= FAILURES_LET_THROUGH && this.#run.createdAt < streak.at) {
      const verdict = 'Several tasks have failed in one way, so the cause may be this machine. Fix it, or cancel them.';
      return { kind: 'epidemic', reason: `${verdict} ${outcome.reason}` };
    }
    const sessions = [...others, id].slice(-FAILURES_LET_THROUGH);
    remembered.write({ signature, sessions, at: new Date().toISOString() });
    return outcome;
  }

  /** Stores the pause that the outcome calls for, or clears the faults that it disproves. */
  after(outcome: Outcome): Rest | undefined {
    const { pauses, action } = ruleOf(outcome);
    if (pauses === 'worker') notePause(this.#machine, outcome);
    else if (this.#login) notePause(this.#login, outcome);
    if (pauses === 'worker') return restDuring(this.#machine, 'machine');
    if (pauses) return this.#login && restDuring(this.#login, 'login');
    if (outcome.kind !== 'done' && action !== 'fail') return undefined;
    forgetFault(this.#machine);
    if (this.#told.read()) this.#told.forget();
    return undefined;
  }

  /** Tells a person of a fault once, however many runs and probes meet it. */
  async announce({ fault }: Rest): Promise<void> {
    const { store, config, emit } = this.#context;
    const { board, project, repository, agent } = this.#session;
    const gist = fault && digest(fault.replace(/\b[0-9a-f]{7,}\b|\d+/g, ''));
    if (!gist || this.#told.read() === gist) return;
    const text = `The tasks of ${agent} are held in the queue. ${fault}\nThey are tried again by themselves, or at once by: vp board resume`;
    store.transaction(() => {
      this.#told.write(gist);
      postNotice(store, { scope: { board, project, repository }, text, runId: this.#run.id });
    });
    emit({ type: 'notice', text });
    const sender = { seat: 'daemon', name: 'daemon', project: { key: project } };
    const notifier = new Notifier({ ...sender, store, emit, config: this.#login?.config ?? config });
    notifier.hear({ type: 'paused', reason: text, known: false });
    await notifier.close();
  }
}

function restDuring(pausable: Pausable, about: Rest['about']): Rest | undefined {
  const pause = currentPause(pausable);
  if (!pause) return undefined;
  const { reason, until } = pause;
  const rest = { about, until, isOver: watchPause(pausable, about === 'login' ? 'login' : 'worker', pause) };
  if (pause.fault) return { ...rest, fault: reason, waiting: heldBy(reason) };
  const time = localTime(new Date(until).toISOString());
  return { ...rest, waiting: `${pausable.agent.name} is at its usage limit until ${time}` };
}

function heldBy(fault: string): string {
  return HELD + oneLine(fault, 1000).replace(/\.$/, '');
}

function changedAt(file: string): number | undefined {
  try {
    return statSync(file).mtimeMs;
  } catch {
    return undefined;
  }
}
