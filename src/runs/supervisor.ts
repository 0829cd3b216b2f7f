import type { AgentEvent, Conversation, Converse, TurnResult, Usage } from '../agents/agent.ts';
import type { Config, Phase } from '../config/config.ts';
import { messageOf } from '../errors.ts';
import type { Confined, Exit, Launch, Sandbox } from '../sandbox/sandbox.ts';
import type { Owner } from '../store/owners.ts';
import type { Store } from '../store/store.ts';
import { formatDuration } from '../text/duration.ts';
import type { Scrub } from '../text/redact.ts';
import { lastLines } from './excerpt.ts';
import { confinementOf } from './launch.ts';
import { readLines } from './lines.ts';
import { Narration } from './narration.ts';
import {
  isCancelRequested,
  newRunId,
  type Origin,
  type Run,
  recordEnd,
  recordLogSize,
  recordStart,
} from './records.ts';
import { stopLadder } from './stop-ladder.ts';
import { Transcript, transcriptFolder } from './transcript.ts';

export interface RunHost {
  store: Store;
  owner: Owner;
  config: Pick<
    Config,
    'sessionExitSeconds' | 'idleSeconds' | 'logs' | 'profile' | 'sandbox' | 'network' | 'permissions'
  >;
}

export interface RunRequest<Kind = Phase> extends Pick<Run, 'title' | 'taskKey'> {
  kind: Kind;
  /** From `newRunId`, for a caller that needs it before the run starts. */
  id?: string;
  origin?: Origin;
  sandbox: Sandbox;
  launch: Omit<Launch, 'id' | 'owner'>;
  /** Absent for a command, which gets an empty stdin. */
  converse?: Converse;
  scrub: Scrub;
  signal: AbortSignal;
  /** Ends a run that prints nothing for this long. */
  idleTimeoutMs?: number;
  onEvent(event: RunEvent): void;
}

/** A hold on a run while it lasts. */
export interface LiveRun {
  /** Adds a line of ours to the transcript. */
  note(text: string): void;
  /** Stops the silence timers, until the returned function is called. */
  hold(): () => void;
  /** Sends the agent a message during its turn. After `refused` it has certainly not seen it. */
  steer(text: string): Promise<'taken' | 'refused' | 'unknown'>;
}

export type RunEvent =
  | { type: 'started'; id: string; live: LiveRun }
  | { type: 'session'; id: string }
  /** What the run printed last. `tool` marks an action of an agent. */
  | { type: 'output'; text: string; tool: boolean }
  | { type: 'usage'; usage: Usage }
  | { type: 'silent'; ms: number }
  | { type: 'turn-ended'; result: TurnResult };

/** Why we ended a run before it had a result. The first reason stands. */
export type Cause = 'aborted' | 'cancelled' | 'silent';

export type RunResult = { id: string; output: string } & (
  | { ended: 'itself'; exit: Exit; result: TurnResult /** The result came from a final event. */; spoke: boolean }
  | { ended: Cause | 'never' }
);

const CAUSES = {
  aborted: 'Ended by its worker',
  cancelled: 'Cancelled with vp task cancel',
  silent: 'Ended after too long a silence',
  never: 'Still alive after SIGKILL',
};

/** Runs one agent turn or command to its end, with a record and a transcript. */
export async function supervise(host: RunHost, request: RunRequest<Run['kind']>): Promise<RunResult> {
  const { store, owner, config } = host;
  const { kind, taskKey, sandbox, launch, scrub } = request;
  const id = request.id ?? newRunId();
  const transcript = new Transcript(transcriptFolder(store, id), config.logs.runMegabytes * 2 ** 20);
  const place = { owner: owner.id, sandbox: sandbox.kind, workspace: launch.workspace };
  const origin = request.origin && kind === 'agent' ? withConfinement(request.origin, config) : request.origin;
  const queued = recordStart(store, { id, kind, title: scrub(request.title), taskKey, ...place }, origin);
  let end: Pick<Run, 'status' | 'exitCode' | 'detail'> = { status: 'failed', exitCode: null, detail: null };
  try {
    const env = { ...launch.env, VP_RUN_ID: id, ...(taskKey && { VP_TASK_KEY: taskKey }) };
    const process = await sandbox.start({ ...launch, id, owner: owner.id, env });
    const run = await attend(host, request, { id, process, transcript });
    end =
      run.ended === 'itself'
        ? { status: run.result.ok ? 'completed' : 'failed', exitCode: run.exit.code, detail: run.result.message }
        : {
            status: run.ended === 'aborted' || run.ended === 'cancelled' ? 'cancelled' : 'failed',
            exitCode: null,
            detail: CAUSES[run.ended],
          };
    return run;
  } catch (error) {
    end.detail = scrub(messageOf(error));
    throw error;
  } finally {
    // The daemon ends a queued run itself, once its work is saved.
    if (queued) recordLogSize(store, id, transcript.bytes);
    else {
      recordEnd(store, id, end, transcript.bytes);
      // After the record, since this write is what wakes a follower.
      transcript.write(`[Run ${end.status}${end.exitCode === null ? `: ${end.detail}` : ''}]\n`);
    }
    transcript.close();
  }
}

function withConfinement(origin: Origin, config: RunHost['config']): Origin {
  const given = Object.entries(origin.launch ?? {}).filter(([, value]) => value !== undefined);
  return { ...origin, launch: { ...confinementOf(config), ...Object.fromEntries(given) } };
}

async function attend(
  { store, owner, config }: RunHost,
  { converse = noConversation, scrub, signal, idleTimeoutMs, onEvent }: RunRequest<unknown>,
  { id, process, transcript }: { id: string; process: Confined; transcript: Transcript },
): Promise<RunResult> {
  const ladder = stopLadder(process, config.sessionExitSeconds * 1000);
  const narration = new Narration(transcript, scrub);
  let cause: Cause | undefined;
  let turn: TurnResult | undefined;
  let giveUpSteering = (): void => {};
  const unanswered = new Promise<'unknown'>((resolve) => {
    giveUpSteering = () => setImmediate(resolve, 'unknown');
  });

  function stop(why: Cause): void {
    // A turn that has ended is judged by its result, however its process leaves.
    if (!turn || why === 'cancelled') cause ??= why;
    ladder.force();
  }

  function take(event: AgentEvent): void {
    const text = narration.add(event);
    if (text && event.type !== 'tool-result') onEvent({ type: 'output', text, tool: event.type === 'tool' });
    if (event.type === 'session' || event.type === 'usage') onEvent(event);
    if (event.type !== 'end' || turn || cause) return;
    turn = { ...event.result, message: scrub(event.result.message) };
    onEvent({ type: 'turn-ended', result: turn });
    ladder.ask();
  }

  let holds = 0;
  const silence = [
    config.idleSeconds > 0 && setTimeout(noteSilence, config.idleSeconds * 1000, config.idleSeconds * 1000),
    idleTimeoutMs && setTimeout(() => holds === 0 && stop('silent'), idleTimeoutMs),
  ].filter((timer) => typeof timer === 'object');
  function restartSilence(): void {
    for (const timer of silence) timer.refresh();
  }
  function hold(): () => void {
    holds += 1;
    return () => {
      holds -= 1;
      restartSilence();
    };
  }
  function noteSilence(ms: number): void {
    if (holds > 0) return;
    transcript.write(
      `[No output for ${formatDuration(ms)}. A long command looks the same as a hang, so the run goes on.]\n`,
    );
    onEvent({ type: 'silent', ms });
  }

  const onAbort = (): void => stop('aborted');
  const onRing = (): void => void (isCancelRequested(store, id) && stop('cancelled'));
  const stopListening = owner.onRing(onRing);
  signal.addEventListener('abort', onAbort);
  process.stdin.on('error', () => {});
  const steer: LiveRun['steer'] = async (text) =>
    conversation.steer && !turn && !cause ? Promise.race([conversation.steer(text), unanswered]) : 'refused';
  onEvent({ type: 'started', id, live: { note: (text) => take({ type: 'notice', text }), hold, steer } });
  const conversation: Conversation & Partial<Pick<LiveRun, 'steer'>> = converse(process.stdin, take);
  const reading = Promise.all([
    readLines(process.stdout, (text) => {
      for (const line of conversation.structured ? text.split('\n') : [text]) conversation.read(line).forEach(take);
    }),
    readLines(process.stderr, (text) => {
      if (conversation.readError) text.split('\n').flatMap(conversation.readError).forEach(take);
      else take({ type: 'text', text });
    }),
  ]);
  for (const stream of [process.stdout, process.stderr]) stream.on('data', restartSilence);
  if (signal.aborted) onAbort();
  onRing();

  const exit = await ladder.ended;
  stopListening();
  signal.removeEventListener('abort', onAbort);
  for (const timer of silence.splice(0)) clearTimeout(timer);
  if (exit) await reading;
  if (exit) conversation.finish?.(exit).forEach(take);
  giveUpSteering();
  const output = narration.excerpt();
  if (!exit || cause) return { id, output, ended: exit && cause ? cause : 'never' };
  const result = turn ?? { ok: !conversation.structured && exit.code === 0, message: lastLines(output, 40) };
  if (!turn) onEvent({ type: 'turn-ended', result });
  return { id, output, ended: 'itself', exit, result, spoke: turn !== undefined };
}

function noConversation(stdin: { end(): void }): Conversation {
  stdin.end();
  return { structured: false, read: (text) => [{ type: 'text', text }] };
}
