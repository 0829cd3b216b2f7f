// A session's turn may end with uncommitted files. Its next turn is not refused for those.
import { lstatSync } from 'node:fs';
import { type Memory, memory } from '../../store/memory.ts';
import { digest } from '../../text/digest.ts';
import { type Change, readChanges } from '../actions/changes.ts';
import { openWorkingCopy, type Place } from '../actions/working-copy.ts';
import { pathOf } from '../actions/write-files.ts';

interface Loan {
  borrower: string | undefined;
  branch: string;
  /** Absent until the checkout is given back, and so after a crash. */
  left?: string;
}

export function noteLoan(place: Place, loan: Loan): void {
  lastLoan(place).write(loan);
}

export async function noteLeftovers(place: Place, loan: Loan): Promise<void> {
  if (loan.borrower === undefined) return;
  const left = await openWorkingCopy(place)
    .then(readChanges)
    .then((changes) => stampOf(place, changes))
    .catch(() => 'unreadable');
  lastLoan(place).write({ ...loan, left });
}

/** Whether these changes are just what the borrower's last turn left. */
export function areLeftovers(
  place: Place,
  borrower: string | undefined,
  branch: string | undefined,
  changes: Change[],
): boolean {
  const last = lastLoan(place).read();
  if (borrower === undefined || last?.borrower !== borrower || last.branch !== branch) return false;
  return last.left === undefined || last.left === stampOf(place, changes);
}

function stampOf({ repository }: Place, changes: Change[]): string {
  return digest(changes.map(({ path, onDisk }) => [path, onDisk && lstatSync(pathOf(repository.root, path)).ctimeMs]));
}

function lastLoan({ store, repository }: Place): Memory<Loan> {
  return memory(store, 'last-loan', repository.root);
}
