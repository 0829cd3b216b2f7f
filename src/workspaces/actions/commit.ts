import { messageOf, UserError } from '../../errors.ts';
import { git } from '../../git/git.ts';
import { authorIn } from '../../git/settings.ts';
import { count } from '../../text/plain.ts';
import { countFiles, readChanges } from './changes.ts';
import { skippedHooks } from './hooks.ts';
import { requireWhole, stage } from './snapshot.ts';
import { settledHead } from './switch.ts';
import type { WorkingCopy } from './working-copy.ts';

const LONGEST_SIGNING_MS = 120_000;

/** Commits all that is uncommitted, as `git add -A` would stage it. A board's order may not use the user's key. */
export async function commit(copy: WorkingCopy, message: string | undefined, maySign: boolean): Promise<string> {
  const { name, call, settings, repository } = copy;
  const text = message?.replaceAll('\0', '').trim();
  if (!text) throw new UserError('A commit needs a message. Give one with -m.');
  const [head, changes] = await Promise.all([settledHead(copy), readChanges(copy)]);
  await requireWhole(copy, changes, 'commit');
  const unstaged = changes.filter(({ code }) => !code.endsWith(' '));
  const own = { gitDir: repository.gitDir, config: authorIn(settings) };
  const [tree, before] = await Promise.all([stage(call, unstaged), git(['rev-parse', `${head.tip}^{tree}`], own)]);
  if (tree === before) return `${name} has nothing to commit.`;

  const wantsSigning = /^(true|yes|on|1)$/i.test(settings.get('commit.gpgsign') ?? '');
  const signing = wantsSigning && maySign ? ['-S'] : [];
  const made = await git(['commit-tree', ...signing, tree, '-p', head.tip], {
    ...own,
    input: `${text}\n`,
    signal: AbortSignal.timeout(LONGEST_SIGNING_MS),
  }).catch((error: unknown) => {
    throw new UserError(`Nothing was committed in ${name}, and its changes are staged. ${messageOf(error)}`);
  });
  await git(['update-ref', '-m', 'vp workspace commit', 'HEAD', made, head.tip], own);
  return [
    `Committed ${count(countFiles(changes), 'file')} on ${head.branch ?? 'no branch'} as ${made.slice(0, 10)}.`,
    ...(wantsSigning && !maySign ? ['It is not signed, since the order came from the board.'] : []),
    ...(await skippedHooks(repository, ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'])),
  ].join('\n');
}
