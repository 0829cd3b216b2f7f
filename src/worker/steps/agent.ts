import { limitNotice } from '../../agents/limits.ts';
import { lastLines } from '../../runs/excerpt.ts';
import { digest } from '../../text/digest.ts';
import { oneLine } from '../../text/plain.ts';
import { waitingPatches } from '../../workspaces/actions/rejected.ts';
import type { Failure } from '../backstory.ts';
import { blockedBy, excuse, summaryOf } from '../contact/told.ts';
import type { Outcome } from '../outcome.ts';
import { type Progress, progressOf, sessionDirectory } from '../progress.ts';
import { describe, paragraphs, promptFor } from '../prompt.ts';
import { questionIn } from '../question.ts';
import { judgeFailure, judgeFault, lastWords } from './agent-faults.ts';
import { type Attempt, save, scrubberFor } from './context.ts';
import { converse, type Turn } from './converse.ts';
import { furnishForAgent } from './furnish.ts';

/** Has the agent take its turn, unless it finished one before an interruption. */
export async function runAgent(attempt: Attempt): Promise<Outcome | undefined> {
  const { shift, claim, backstory, facts } = attempt;
  const { finished } = progressOf(shift, claim.task.id).read() ?? {};
  // Verify alone gets one more try after a failure that may have been the machine's, and then the agent does.
  if (finished?.brief !== digest(describe(claim.task, backstory)) || (finished.failures ?? 0) > 1)
    return agentTurn(attempt);
  facts.summary = finished.summary;
  shift.emit({ type: 'notice', text: `The agent had finished ${claim.task.key} already` });
  return judgeWork(attempt, finished.from);
}

/** One turn, in the card's session if it has one, with its work saved and judged. */
export async function agentTurn(attempt: Attempt, repair?: Failure): Promise<Outcome | undefined> {
  const { shift, site, claim, worktree, facts } = attempt;
  const unready = (await furnishForAgent(attempt)) ?? (attempt.signal.reason as Outcome | undefined);
  if (unready) return unready;

  attempt.onStep('agent_running');
  const progress = progressOf(shift, claim.task.id);
  const { session } = progress.read() ?? {};
  const resume = session?.agent === site.agent.name ? session.id : undefined;
  const from = worktree.tip;
  const turn = await takeTurn(attempt, resume, repair);
  // A login may have been refreshed during the turn, and its new token printed.
  const words = scrubberFor(attempt)(turn.cutShort ? lastLines(turn.output, 40) : turn.run.result.message);
  const said = !turn.cutShort && turn.run.result.ok ? summaryOf(turn.told, words) : words;
  const earlier = repair ? facts.summary : '';
  facts.summary = said || earlier;
  if (turn.cutShort?.kind === 'unstoppable') return turn.cutShort;

  const trouble = await save(attempt, 'all', oneLine(claim.task.title));
  if (turn.cutShort) return turn.cutShort.kind === 'cancelled' ? turn.cutShort : (trouble ?? turn.cutShort);
  if (trouble) return trouble;
  if (turn.run.result.fault?.kind === 'session-lost' && resume) {
    progress.write({});
    facts.summary = earlier;
    return agentTurn(attempt, repair);
  }
  const blocked = turn.run.result.fault ? undefined : blockedBy(turn.told);
  const outcome =
    blocked ?? excuse(turn.told, turn.run.result.ok ? judgeWork(attempt, from) : judgeFailure(attempt, turn.run));
  // A repair's summary says what it mended, and the reviewer needs the first one too.
  if (earlier && earlier !== said) facts.summary = `${earlier}\n\nAfter verify failed: ${said}`;
  return outcome;
}

async function takeTurn(attempt: Attempt, resume: string | undefined, repair: Failure | undefined): Promise<Turn> {
  const { shift, site, claim, backstory, entry, worktree, facts } = attempt;
  const { agent } = site;
  const { task } = claim;
  const progress = progressOf(shift, task.id);
  const state = { continued: facts.commits.length > 0, resumed: resume !== undefined, repair };
  const prompt = promptFor({ task, backstory, branch: entry.branch, verify: site.verify?.command, ...state });
  const patches = waitingPatches(shift.store, worktree.path);
  const request = {
    prompt: paragraphs([patches?.briefing, prompt]),
    mounts: patches?.mounts,
    resume,
    sessionDirectory: sessionDirectory(shift, task.id),
  };
  const note = (change: Progress): void => progress.write({ ...progress.read(), ...change });
  note({ finished: undefined });
  return converse(attempt, worktree, request, (event, told) => {
    if (event.type === 'turn-ended' && event.result.ok) patches?.told(entry.branch);
    if (event.type === 'session') note({ session: { id: event.id, agent: agent.name } });
    if (event.type !== 'turn-ended' || !event.result.ok || event.result.fault || blockedBy(told)) return;
    const summary = summaryOf(told, event.result.message);
    note({ finished: { summary, brief: digest(describe(task, backstory)), from: worktree.tip } });
  });
}

/** After a turn that the agent calls a success. */
function judgeWork(attempt: Attempt, from: string): Outcome | undefined {
  const { shift, claim, backstory, worktree, facts } = attempt;
  const limit = worktree.tip === from ? limitNotice(facts.summary) : undefined;
  const unchanged = worktree.tip === backstory.rejected;
  const question = questionIn(facts.summary, describe(claim.task, backstory));
  if (!limit && !question && !unchanged && facts.commits.length > 0) {
    const note = 'The agent added nothing in its turn, so these commits are from before it.';
    if (worktree.tip === from && !facts.notes.includes(note)) facts.notes.push(note);
    return undefined;
  }
  const progress = progressOf(shift, claim.task.id);
  progress.write({ session: progress.read()?.session });
  if (limit) return judgeFault(attempt, limit);
  if (question) return { kind: 'needs-input', reason: question };
  const what = unchanged ? 'changed nothing after the review' : 'made no commits';
  return { kind: 'no-commits', reason: `The agent ${what}.${lastWords(facts.summary)}` };
}
