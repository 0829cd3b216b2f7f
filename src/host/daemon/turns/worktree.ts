import { messageOf } from '../../../errors.ts';
import { git } from '../../../git/git.ts';
import { moveRef, readRef } from '../../../git/refs.ts';
import { noteWaiting } from '../../../runs/queue/states.ts';
import { ownBranch, readSession, type Session, updateSession } from '../../../runs/sessions/records.ts';
import { noteInTranscript } from '../../../runs/transcript.ts';
import { count } from '../../../text/plain.ts';
import { noFacts } from '../../../worker/journal.ts';
import type { Outcome } from '../../../worker/outcome.ts';
import type { Site } from '../../../worker/shift.ts';
import { save, type Workbench } from '../../../worker/steps/context.ts';
import { furnishForAgent } from '../../../worker/steps/furnish.ts';
import { salvage } from '../../../worker/steps/salvage.ts';
import type { Loan } from '../../../workspaces/worktrees.ts';
import type { DaemonContext } from '../context.ts';
import { converse, rigFor } from './converse.ts';
import { flagsOf } from './flags.ts';
import type { Result, Turn } from './turn.ts';

/** A turn in the session's own worktree, with its work saved on the session's branch. */
export async function inWorktree(turn: Turn): Promise<Result> {
  const { context, run, session, site, signal } = turn;
  const { store } = context;
  const branch = session.branch ?? '';
  turn.begin();
  await startBranch(turn, branch);
  const onWait = (): void => noteWaiting(store, run.id, `the worktree of ${branch} is in use`);
  const loan = await site.worktrees.open(branch, { sandbox: site.sandbox, signal, onWait });
  const bench = { ...benchFor(context, site, session, loan), signal };
  const { worktree, facts } = bench;
  let result: Result | undefined;
  try {
    noteWaiting(store, run.id, null);
    updateSession(store, session.id, { unsaved: true });
    const unready = (await salvage(bench)) ?? (await furnishForAgent(bench)) ?? (signal.reason as Outcome | undefined);
    if (unready) return { outcome: unready };
    let trouble: Outcome | undefined;
    result = await converse(turn, bench, {
      briefing: `You are in a git worktree of your own, on the branch ${branch}. Commit your work there, and stay on it.`,
      enter: () => worktree.fence('agent'),
      async leave() {
        trouble = await save(bench, 'all', session.title);
        return trouble;
      },
    });
    const where = `Its work is on the branch ${branch}: ${count(facts.commits.length, 'commit')}, up to ${worktree.tip}.`;
    const work = [...(facts.commits.length > 0 ? [where] : []), ...(trouble ? [] : facts.notes)].join('\n');
    if (work) noteInTranscript(store, run.id, work);
    return { ...result, work: work || undefined };
  } finally {
    const more = store.get("SELECT 1 FROM runs WHERE sessionId = ? AND status = 'queued'", session.id);
    await closeLoan(context, session, loan, bench, result?.outcome.kind === 'done' && !more);
  }
}

/** Saves what a session's turn had written when its daemon died. */
export async function salvageSession(context: DaemonContext, id: string): Promise<void> {
  const { store, emit } = context;
  const session = readSession(store, id) as Session;
  try {
    const sites = context.sitesFor(flagsOf(store, session));
    const site = await sites.open(session.repository, context.signal);
    const loan = await site.worktrees.openIdle(session.branch ?? '', site.sandbox);
    const trouble = loan && (await salvage(benchFor(context, site, session, loan)).finally(() => loan.close(false)));
    if (trouble) emit({ type: 'notice', text: `Session ${id}: ${trouble.reason}` });
    await sites.close();
  } catch (error) {
    // The work stays behind its fence, and the session's next turn saves it.
    emit({ type: 'notice', text: `Could not save the work of session ${id}: ${messageOf(error)}` });
  }
  if (!context.signal.aborted) updateSession(store, id, { unsaved: false });
}

function benchFor(context: DaemonContext, site: Site, session: Session, { worktree }: Loan): Workbench {
  return { ...rigFor(context, site, session), worktree, facts: noFacts() };
}

/** Before the first turn: fixes the base, and starts the branch at the work that the session builds on. */
async function startBranch({ context, session, site }: Turn, branch: string): Promise<void> {
  const { repository, base } = site.worktrees.settings;
  const forkedAt = session.nativeId === null ? session.forkPoint?.commit : undefined;
  if (session.base !== null && session.startsFrom === null && !forkedAt) return;
  const start = session.startsFrom ? await readRef(repository, `refs/heads/${session.startsFrom}`) : forkedAt;
  const ref = `refs/heads/${branch}`;
  if (start && !(await readRef(repository, ref))) await moveRef(repository, ref, '', start);
  updateSession(context.store, session.id, { base: session.base ?? base.name, startsFrom: null });
}

/** The next turn makes the worktree again from the branch, so a session at rest takes no room. */
async function closeLoan(
  { store, emit }: DaemonContext,
  session: Session,
  { worktree, close }: Loan,
  { site, facts }: Workbench,
  remove: boolean,
): Promise<void> {
  const isEmpty =
    remove && !worktree.holdsWork && facts.commits.length === 0 && session.branch === ownBranch(session.id);
  try {
    await close(remove);
    const { gitDir } = site.worktrees.settings.repository;
    if (isEmpty) await git(['update-ref', '-d', `refs/heads/${session.branch}`, worktree.tip], { gitDir });
  } catch (error) {
    emit({ type: 'notice', text: `Could not tidy ${worktree.path}: ${messageOf(error)}` });
  }
  updateSession(store, session.id, { unsaved: false });
}
