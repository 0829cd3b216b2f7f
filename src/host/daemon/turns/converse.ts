import { existsSync } from 'node:fs';
import type { TurnRequest } from '../../../agents/agent.ts';
import { limitNotice } from '../../../agents/limits.ts';
import type { Board } from '../../../board/board.ts';
import { briefingFor } from '../../../runs/briefing.ts';
import { noteStage } from '../../../runs/queue/states.ts';
import { textFor } from '../../../runs/queue/text.ts';
import { type Session, sessionDirectory, updateSession } from '../../../runs/sessions/records.ts';
import { originDirectory } from '../../../runs/sessions/source.ts';
import type { RunEvent } from '../../../runs/supervisor.ts';
import { noteInTranscript } from '../../../runs/transcript.ts';
import { noFacts } from '../../../worker/journal.ts';
import type { Outcome } from '../../../worker/outcome.ts';
import type { Site } from '../../../worker/shift.ts';
import { judgeFailure, judgeFault } from '../../../worker/steps/agent-faults.ts';
import { type Rig, scrubberFor } from '../../../worker/steps/context.ts';
import type { Ran } from '../../../worker/steps/run.ts';
import { speak } from '../../../worker/steps/speak.ts';
import { removeTree } from '../../../workspaces/remove-tree.ts';
import type { Enclosure } from '../../../workspaces/worktree.ts';
import { openBoard } from '../../board.ts';
import type { DaemonContext } from '../context.ts';
import { TaskAttendant } from './attendant.ts';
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
const FORKED = `You are a fork of the conversation so far, which goes on by itself elsewhere. Do only what the newest message asks.
If you were forked in the middle of a turn, your files lack what that turn had changed.`;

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
  const attendant = new TaskAttendant(turn, rig, board);
  const ran = await say(turn, rig, place, memory, attendant).finally(async () => {
    await attendant.desk.close();
    await board?.close();
  });
  if (ran.cutShort?.kind === 'unstoppable') return { outcome: ran.cutShort };
  const trouble = await place.leave();
  if (!trouble && !ran.cutShort && ran.run.result.fault?.kind === 'session-lost' && memory.resume) {
    // A fork's first turn may have been cut short before the agent had written its copy.
    const origin = memory.forkFrom ? undefined : originOf(turn);
    if (origin) return converse(turn, rig, place, origin);
    noteInTranscript(context.store, run.id, FORGOTTEN);
    updateSession(context.store, session.id, { nativeId: null });
    return converse(turn, rig, { ...place, briefing: `${place.briefing}\n\n${FORGOTTEN}` }, {});
  }
  const outcome = judge(rig, ran, attendant.ending);
  if (outcome.kind === 'agent-failed') attendant.raiseBlock();
  await attendant.close();
  if (outcome.kind === 'done' && originOf(turn)) await removeTree(originDirectory(context.store, session.id));
  // A process that we sent away after its turn has no exit code of its own.
  const exitCode = ran.cutShort || (ran.run.spoke && ran.run.exit.code !== 0) ? null : ran.run.exit.code;
  const reported = attendant.ending !== undefined;
  return { outcome: outcome.kind === 'run-cancelled' ? outcome : (trouble ?? outcome), exitCode, reported };
}

/** The session's board, unless the config names another by now. A token is for the configured board alone. */
async function boardOf({ context: { store }, session, site }: Turn): Promise<Board | undefined> {
  const board = await openBoard(session.board === 'embedded' ? {} : site.config.board, store).catch(() => undefined);
  if (board?.id === session.board) return board;
  await board?.close();
}

function memoryOf(turn: Turn): Memory {
  const { session, site } = turn;
  if (session.nativeId === null) return originOf(turn) ?? {};
  return site.agent.can.resume && session.backend === site.agent.name ? { resume: session.nativeId } : {};
}

function originOf({ context: { store }, session }: Turn): Memory | undefined {
  const forkFrom = originDirectory(store, session.id);
  return session.forkPoint && existsSync(forkFrom) ? { resume: session.forkPoint.nativeId, forkFrom } : undefined;
}

async function say(turn: Turn, rig: Rig, place: Place, memory: Memory, attendant: TaskAttendant): Promise<Ran> {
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

  const general = briefingFor({ store, config, scope: session, sessionId: session.id });
  const briefing = [general, place.briefing, memory.forkFrom && FORKED].filter(Boolean).join('\n\n');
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
function judge(rig: Rig, ran: Ran, reported: TaskAttendant['ending']): Outcome {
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
