import { isBoardError } from '../board/board.ts';
import { codeOf, isDiskFull, messageOf, UserError } from '../errors.ts';
import { GitError } from '../git/git.ts';
import { WorktreeRefusal } from '../workspaces/registry.ts';
import type { Outcome } from './outcome.ts';
import { RepositoryRefusal } from './shift.ts';

export function outcomeOfError(error: unknown): Outcome {
  const reason = messageOf(error);
  if (isDiskFull(error)) return { kind: 'machine-fault', reason: `The disk is full (${reason}). Free some space.` };
  if (isBoardError(error, 'not-found')) return { kind: 'cancelled', reason };
  if (error instanceof WorktreeRefusal) return { kind: 'refused', reason };
  const cardsOwn = error instanceof RepositoryRefusal || (error instanceof GitError && error.kind === 'other');
  if (cardsOwn) return { kind: 'no-workspace', reason };
  if (error instanceof UserError || /^E[A-Z]+$/.test(codeOf(error) ?? '')) return { kind: 'machine-fault', reason };
  return { kind: 'crashed', reason: `The worker met an unexpected error: ${reason}` };
}
