import { inputOf } from '../../../runs/queue/enqueue.ts';
import { ownBranch, updateSession } from '../../../runs/sessions/records.ts';
import { noteInTranscript } from '../../../runs/transcript.ts';
import { scrubberFor } from '../../../worker/steps/context.ts';
import { borrowWorkspace } from '../../../workspaces/registered/borrow.ts';
import { converse, rigFor } from './converse.ts';
import type { Rest } from './rests.ts';
import type { Result, Turn } from './turn.ts';

/** A turn in a registered checkout. The session keeps to the checkout and the branch of its first turn. */
export async function inCheckout(turn: Turn): Promise<Result | Rest> {
  const { context, run, session, site, signal } = turn;
  const { store, paths, owner } = context;
  const lent = await borrowWorkspace({
    ...{ store, paths, signal, owner: owner.id, config: site.config, sandbox: site.sandbox },
    scope: session,
    borrower: session.id,
    wanted: session.workspace || undefined,
    branch: session.branch ?? undefined,
    newBranch: ownBranch(session.id),
    base: session.base ?? undefined,
    allowDirty: (inputOf(store, run.id).spec as { allowDirty?: boolean }).allowDirty,
  });
  if (lent.kind === 'refused') return { outcome: { kind: 'refused', reason: lent.reason } };
  if (lent.kind === 'busy')
    return { about: 'checkout', waiting: lent.reason, until: Number.POSITIVE_INFINITY, isOver: () => false };

  const { name, path, branch, mounts } = lent;
  const rig = { ...rigFor(context, site, { ...session, branch }), worktree: { base: lent.start, path }, signal };
  const note = (text: string): void => noteInTranscript(store, run.id, scrubberFor(rig)(text));
  let notes: string[] = [];
  let result: Result;
  try {
    turn.begin();
    updateSession(store, session.id, { workspace: name, branch });
    store.run('UPDATE runs SET branch = ? WHERE id = ?', branch, run.id);
    lent.notes.forEach(note);
    const place = `You are in one of the user's own checkouts, on the branch ${branch}. Commit your work there, and stay on it.`;
    result = await converse(turn, rig, {
      briefing: [place, lent.briefing].filter(Boolean).join('\n\n'),
      enter: async () => ({ workspace: path, mounts }),
      leave: async () => undefined,
    });
  } finally {
    notes = await lent.giveBack();
    notes.forEach(note);
  }
  return { ...result, work: scrubberFor(rig)([`It worked in ${path}, on the branch ${branch}.`, ...notes].join('\n')) };
}
