import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../errors.ts';
import { forkPoint, touches } from '../../git/diff.ts';
import { push } from '../../git/push.ts';
import { memory } from '../../store/memory.ts';
import { oneLine } from '../../text/plain.ts';
import type { Outcome } from '../outcome.ts';
import { RepositoryRefusal } from '../shift.ts';
import { type Attempt, scrubberFor } from '../steps/context.ts';
import type { Destination } from './destination.ts';
import { SETTINGS_FOLDER } from './landing.ts';
import { describePullRequest } from './pull-request-text.ts';
import { enqueue } from './queue.ts';
import { writeReceipt } from './receipt.ts';

const RETRY_WAITS_MS = [500, 2000];

/** Readies verified work for its hand-over: remembers it, pushes it, and lines it up to land. */
export async function dispatch(attempt: Attempt): Promise<void> {
  const { shift, site, worktree, entry, facts } = attempt;
  writeReceipt(attempt);
  const { commonDir: gitDir } = site.worktrees.settings.repository;
  shift.uplink.showDiff(entry.task.id, { gitDir, base: worktree.base, head: worktree.tip }, scrubberFor(attempt));
  if (site.destination) await publish(attempt, site.destination);
  if (!shift.options.land) return;
  const { repository, base } = site.worktrees.settings;
  const from = await forkPoint(repository, { ...base, commit: worktree.base }, worktree.tip).catch(() => worktree.base);
  if (await touches(repository, { from, to: worktree.tip }, SETTINGS_FOLDER)) {
    facts.notes.push(`It changes ${SETTINGS_FOLDER}/, so it lands only when a person accepts it.`);
  }
  enqueue(shift, entry.task, worktree.tip);
}

/** A failure here is the remote's and not the card's, so the hand-over goes ahead, unless only a clone has the work. */
async function publish(attempt: Attempt, { remote, github }: Destination): Promise<void> {
  const { shift, site, worktree, entry, facts, signal } = attempt;
  const { repository } = site.worktrees.settings;
  const { branch } = entry;
  const { key: task } = entry.task;
  const commit = worktree.tip;
  let failed = `${branch} was not pushed to ${remote}`;
  let reachable = !site.cloned;
  try {
    attempt.onStep('handing_over');
    const ours = memory<string[]>(shift.store, 'pushed', repository.commonDir, remote, branch);
    await push(repository, { remote, branch, commit, ours, signal });
    reachable = true;
    facts.notes.push(`Pushed to ${remote}.`);
    shift.emit({ type: 'pushed', task, branch, remote, commit });
    if (!github) return;

    failed = `No pull request was opened for ${branch}`;
    const { ensurePullRequest, isPassing } = await import('./github.ts');
    const request = { branch, signal, ...describePullRequest(attempt) };
    const pull = await withRetries(() => ensurePullRequest(github, request), isPassing, signal);
    facts.notes.push(`Pull request: ${pull.url}`);
    shift.emit({ type: 'pull-request', task, ...pull });
  } catch (error) {
    const why = signal.aborted ? (signal.reason as Outcome).reason : messageOf(error);
    const text = `${failed}: ${oneLine(scrubberFor(attempt)(why), 1000)}`;
    // A remote that refuses these very commits would refuse them again.
    if (!reachable) throw /\[remote rejected\]/.test(why) ? new RepositoryRefusal(text) : new UserError(text);
    facts.notes.push(text);
    shift.emit({ type: 'notice', text });
  }
}

async function withRetries<Result>(
  work: () => Promise<Result>,
  mayPass: (error: unknown) => boolean,
  signal: AbortSignal,
): Promise<Result> {
  for (const ms of RETRY_WAITS_MS) {
    try {
      return await work();
    } catch (error) {
      if (!mayPass(error)) throw error;
      await sleep(ms, undefined, { signal });
    }
  }
  return work();
}
