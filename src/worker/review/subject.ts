import type { Claim } from '../../board/board.ts';
import { messageOf } from '../../errors.ts';
import { currentBase } from '../../git/current-base.ts';
import { forkPoint, type Range } from '../../git/diff.ts';
import { readSettings } from '../../git/settings.ts';
import { missingBranch, workOf } from '../landing/work-of.ts';
import { RepositoryRefusal, type Site } from '../shift.ts';

/** The commit that was handed over, wherever its branch has gone since, and where it left the base. */
export async function subjectOf(
  { worktrees }: Site,
  { task, card, review }: Claim,
  signal?: AbortSignal,
): Promise<Range> {
  const { repository, base } = worktrees.settings;
  const headSha = review?.headSha ?? card.headSha;
  const work = await workOf({ ...card, key: task.key, headSha }, repository, base).catch((error: unknown) => {
    throw new RepositoryRefusal(messageOf(error));
  });
  // A branch or a tag may be named like a short commit id.
  const to = headSha ? work.head?.startsWith(headSha.toLowerCase()) && work.head : work.tip;
  if (!to)
    throw new RepositoryRefusal(
      missingBranch(task.key, `${work.branch}${headSha ? ` at ${headSha}` : ''}`, repository).message,
    );
  const settings = await readSettings(repository);
  // Without a review this is a dry run, which changes nothing.
  const fetch = worktrees.settings.fetch && review !== undefined;
  const commit = await currentBase(repository, base, { ...worktrees.settings, fetch, settings, signal });
  return { from: await forkPoint(repository, { ...base, commit }, to), to };
}
