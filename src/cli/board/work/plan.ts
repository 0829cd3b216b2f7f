import { oneLine } from '../../../text/plain.ts';
import type { Plan } from '../../../worker/dry-run.ts';
import { print, printFacts } from '../../output.ts';
import { boardName } from './lines.ts';

export function printPlan({ board, project, worker, waiting, next }: Plan): void {
  print(`Would connect to ${boardName(board)} as ${worker}, for project ${project}`);
  if (waiting) print(`Would claim nothing now: ${waiting}`);
  if (!next) return;
  print(`${waiting ? 'Next in line is' : 'Would claim'} ${next.task}: ${oneLine(next.title)}`);
  printFacts({
    Repository: next.repository,
    Branch: `${next.branch}, from ${next.base}`,
    Worktrees: next.worktreeFolder,
    Agent: `${next.agent}, with the profile ${next.profile}`,
    Sandbox: next.sandbox,
    Setup: next.setup,
    Verify: next.verify ? `${next.verify.command} (${next.verify.sandbox})` : 'none, so the work would not be verified',
  });
  print(`\nThe prompt:\n${next.prompt.trimEnd().replace(/^(?=.)/gm, '  ')}`);
}
