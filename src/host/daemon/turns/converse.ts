import type { TurnRequest } from '../../../agents/agent.ts';
import { limitNotice } from '../../../agents/limits.ts';
import type { Board } from '../../../board/board.ts';
import { briefingFor } from '../../../runs/briefing.ts';
import { noteStage } from '../../../runs/queue/states.ts';
import { textFor } from '../../../runs/queue/text.ts';
import { readSession, type Session, sessionDirectory, updateSession } from '../../../runs/sessions/records.ts';
import type { RunEvent } from '../../../runs/supervisor.ts';
import { noteInTranscript } from '../../../runs/transcript.ts';
import { noFacts } from '../../../worker/journal.ts';
import type { Outcome } from '../../../worker/outcome.ts';
import type { Site } from '../../../worker/shift.ts';
import { judgeFailure, judgeFault } from '../../../worker/steps/agent-faults.ts';
import { type Rig, scrubberFor } from '../../../worker/steps/context.ts';
import type { Ran } from '../../../worker/steps/run.ts';
import { speak } from '../../../worker/steps/speak.ts';
import type { Enclosure } from '../../../workspaces/worktree.ts';
import { openBoard } from '../../board.ts';
import type { DaemonContext } from '../context.ts';
import { Attendant } from './attendant.ts';
import type { Result, Turn } from './turn.ts';

/** Where the agent works. `leave` follows each `enter` once the agent is dead, and says if a person must look. */
interface Place {
  briefing: string;
  enter(): Promise<Enclosure>;
  leave(): Promise<Outcome | undefined>;
}

type Memory = Pick<TurnRequest, 'resume' | 'forkFrom'>;

// An agent that has lived this long has its message, though it may not have said a word.
const SURELY_HEARD_MS = 10_000;
const FORGOTTEN = "This session's earlier conversation is no longer on this machine, so it starts afresh.";

export function rigFor(
  { store, owner, emit }: DaemonContext,
  site: Site,
  { title, branch }: Session,
): Omit<Rig, 'worktree' | 'signal'> {
  const shift = { config: site.config, store, owner, emit, options: {} };
  return { shift, site, entry: { task: { key: '', title }, branch: branch ?? '' } };
}

/** Has the agent take its turn in the session's conversation, and judges it. */
export async function converse(turn: Turn, rig: Rig, place: Place, memory = memoryOf(turn)): Promise<Result> {
  const { context, run, session } = turn;
  const board = await boardOf(turn);
  const attendant = new Attendant(turn, rig, board);
  const ran = await say(turn, rig, place, memory, attendant).finally(async () => {
    await attendant.close();
    await board?.close();
  });
  if (ran.cutShort?.kind === 'unstoppable') return { outcome: ran.cutShort };
  const trouble = await place.leave();
  if (!trouble && !ran.cutShort && ran.run.result.fault?.kind === 'session-lost' && memory.resume) {
    noteInTranscript(context.store, run.id, FORGOTTEN);
    updateSession(context.store, session.id, { nativeId: null });
    return converse(turn, rig, { ...place, briefing: `${place.briefing}\n\n${FORGOTTEN}` }, {});
  }
  const outcome = judge(rig, ran, attendant.ending);
  if (outcome.kind === 'agent-failed') attendant.raiseBlock();
  // A process that we sent away after its turn has no exit code of its own.
  const exitCode = ran.cutShort || (ran.run.spoke && ran.run.exit.code !== 0) ? null : ran.run.exit.code;
  return { outcome: outcome.kind === 'run-cancelled' ? outcome : (trouble ?? outcome), exitCode };
}

/** The session's board, unless the config names another by now. A token is for the configured board alone. */
async function boardOf({ context: { store }, session, site }: Turn): Promise<Board | undefined> {
  const board = await openBoard(session.board === 'embedded' ? {} : site.config.board, store).catch(() => undefined);
  if (board?.id === session.board) return board;
  await board?.close();
}

function memoryOf({ context: { store }, session, site }: Turn): Memory {
  const { name, can } = site.agent;
  if (session.nativeId !== null) return can.resume && session.backend === name ? { resume: session.nativeId } : {};
  const source = session.forkOf === null ? undefined : readSession(store, session.forkOf);
  if (!source?.nativeId || source.backend !== name) return {};
  return { resume: source.nativeId, forkFrom: sessionDirectory(store, source.id) };
}

async function say(turn: Turn, rig: Rig, place: Place, memory: Memory, attendant: Attendant): Promise<Ran> {
  const { context, run, session, site, steering } = turn;
  const { store } = context;
  const { config, agent } = site;
  const textOf = (id: string): string => textFor(store, config, session, id);
  let unheard: NodeJS.Timeout | undefined;

  function heard(): void {
    if (unheard) noteStage(store, run.id, 'heard');
    clearTimeout(unheard);
    unheard = undefined;
  }

  function listen(event: RunEvent): void {
    if (event.type === 'started') {
      // The prompt is written as soon as this returns.
      noteStage(store, run.id, 'sent');
      unheard = setTimeout(heard, SURELY_HEARD_MS);
      attendant.live = event.live;
      if (agent.can.steer) steering.open(event.live, textOf);
    } else if (event.type === 'session') updateSession(store, session.id, { nativeId: event.id, backend: agent.name });
    else if (event.type === 'output') heard();
    else if (event.type === 'turn-ended') steering.shut();
  }

  const briefing = `${briefingFor({ store, config, scope: session, sessionId: session.id })}\n\n${place.briefing}`;
  const request = {
    ...memory,
    briefing,
    prompt: textOf(run.id),
    sessionDirectory: sessionDirectory(store, session.id),
  };
  const speech = {
    runId: run.id,
    origin: { scope: session, sessionId: session.id, launch: session.launch },
    turn: { ...request, person: attendant.desk },
    services: attendant.services,
  };
  try {
    return await speak(
      { ...rig, signal: AbortSignal.any([rig.signal, attendant.parked]) },
      await place.enter(),
      speech,
      listen,
    );
  } finally {
    steering.shut();
    clearTimeout(unheard);
  }
}

/** What the agent reported outranks how its turn ended, but not a cancel, a question or a usage limit. */
function judge(rig: Rig, ran: Ran, reported: Attendant['ending']): Outcome {
  const own = ownOutcome(rig, ran);
  if (!reported || ['run-cancelled', 'needs-input', 'usage-limit'].includes(own.kind)) return own;
  if (reported.kind === 'done')
    return { kind: 'done', reason: reported.text || (own.kind === 'done' ? own.reason : '') };
  return { kind: 'agent-failed', reason: `The agent is blocked: ${reported.text || 'it did not say by what.'}` };
}

function ownOutcome(rig: Rig, ran: Ran): Outcome {
  if (ran.cutShort) return ran.cutShort;
  const { ok, message } = ran.run.result;
  // A login may have been refreshed during the turn, and its new token printed.
  const heard = { site: rig.site, facts: { ...noFacts(), summary: scrubberFor(rig)(message) } };
  if (!ok) return judgeFailure(heard, ran.run);
  const limit = limitNotice(message);
  return limit ? judgeFault(heard, limit) : { kind: 'done', reason: heard.facts.summary };
}
