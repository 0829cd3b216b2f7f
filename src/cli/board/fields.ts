// The flags that `add` and `edit` share.

import { type Command, Option } from 'commander';
import type { Board, TaskFields } from '../../board/board.ts';
import { isEmbedded } from '../../board/embedded/embedded-board.ts';
import { expandPath } from '../../config/paths.ts';
import { REMOTE_FIX, readRemote } from '../../config/remotes.ts';
import { EXIT, UserError } from '../../errors.ts';
import { findCheckout } from '../../git/checkout.ts';
import { repeated, wholeNumber } from '../values.ts';
import { readText } from './read-text.ts';

export interface FieldFlags {
  details?: string;
  detailsFile?: string;
  label?: string[];
  accept?: string[];
  dependsOn?: string[];
  readiness?: number;
  repo?: string;
  remote?: string;
  issue?: string;
}

export function addFieldOptions(command: Command): Command {
  return command
    .option('-d, --details <text>', 'what the agent should do')
    .addOption(
      new Option('-f, --details-file <file>', 'read the details from a file, or - for stdin').conflicts('details'),
    )
    .option('-l, --label <label>', 'a label that workers can filter by (repeatable)', repeated)
    .option('-a, --accept <criterion>', 'an acceptance criterion (repeatable)', repeated)
    .option('--depends-on <key>', 'a task that must be Done first (repeatable)', repeated)
    .option('--readiness <1-10>', 'how ready the task is for an agent', wholeNumber(1, 10))
    .option('--repo <folder>', 'the repository to work in')
    .option('--remote <url>', "the repository's remote, for workers that have no checkout", remoteUrl)
    .option('--issue <url>', 'the GitHub issue that the task comes from');
}

export async function readFields(flags: FieldFlags, board: Board): Promise<TaskFields> {
  return {
    details: flags.detailsFile === undefined ? flags.details : await readText('details', flags.detailsFile),
    labels: flags.label,
    acceptanceCriteria: flags.accept,
    dependsOn: flags.dependsOn?.flatMap((keys) => keys.split(/[\s,]+/)),
    readiness: flags.readiness ? { score: flags.readiness, reason: 'Set from the command line' } : undefined,
    repositoryLocalPath: flags.repo && (await repository(flags.repo, board)),
    repositoryRemoteUrl: flags.remote,
    // As copied from a browser, the link may point at a comment.
    githubIssueUrl: flags.issue?.trim().replace(/\/?([?#].*)?$/, ''),
  };
}

/** Empty clears it. The error does not repeat the address, which may hold a password. */
export function remoteUrl(text: string): string {
  const url = text.trim() && readRemote(text);
  if (url === undefined) throw new UserError(`--remote is not a repository's address. ${REMOTE_FIX}`, EXIT.usage);
  return url;
}

async function repository(folder: string, board: Board): Promise<string> {
  const checkout = await findCheckout(expandPath(folder));
  if (checkout) return checkout;
  // A remote board's workers may be on other machines.
  if (!isEmbedded(board) && folder.startsWith('/')) return folder;
  throw new UserError(`--repo ${folder} is not in a git repository. Name the folder of a checkout.`);
}
