import { join } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { Board } from '../../board/board.ts';
import { isEmbedded } from '../../board/embedded/embedded-board.ts';
import { checkPlan } from '../../board/plans/check.ts';
import { type Imported, importPlan } from '../../board/plans/import.ts';
import type { PlannedCard } from '../../board/plans/plan.ts';
import type { Column, Task } from '../../board/records.ts';
import { EXIT, UserError } from '../../errors.ts';
import { findOrCreateProject, findProject } from '../../host/board.ts';
import { acquireLock } from '../../store/lock.ts';
import { memory } from '../../store/memory.ts';
import { count, oneLine } from '../../text/plain.ts';
import { print, printJson, warn } from '../output.ts';
import { nonBlank, repeated } from '../values.ts';
import { readFields, remoteUrl } from './fields.ts';
import { addBoardOptions, type BoardFlags, column, PROJECT_HELP } from './options.ts';
import { readPlan } from './read-plan.ts';
import { withBoard } from './with-board.ts';
import { COLUMN_NAMES } from './wording.ts';

interface Flags extends BoardFlags {
  github?: { owner: string; repo: string };
  label?: string[];
  column?: Column;
  project?: string;
  repo?: string;
  remote?: string;
  dryRun?: boolean;
}

export function define(command: Command): void {
  command
    .argument('[file]', 'a plan in YAML or a Markdown checklist, or - for stdin')
    .option('--github <owner/repo>', "copy a GitHub repository's open issues instead", repositoryName)
    .option('-l, --label <label>', 'with --github, a label that they must have (repeatable)', repeated)
    .option('--column <column>', 'for cards that name none (default: planned, but ready for issues)', column)
    .option('--repo <folder>', 'the repository to work in, for cards that name none')
    .option('--remote <url>', "the repository's remote, for cards that name none", remoteUrl)
    .option('-p, --project <project>', `${PROJECT_HELP}; a new key starts one on the embedded board`, nonBlank)
    .option('--dry-run', 'check the plan and show what would be added, and change nothing');
  addBoardOptions(command).action(async (file: string | undefined, flags: Flags) => {
    const cards = await readCards(file, flags);
    await withBoard(flags, async (board, root, store) => {
      const usual = await readFields({ repo: flags.repo, remote: flags.remote }, board);
      for (const { fields } of cards) {
        fields.repositoryLocalPath ??= usual.repositoryLocalPath;
        fields.repositoryRemoteUrl ??= usual.repositoryRemoteUrl;
      }
      const named = usual.repositoryLocalPath || undefined;
      const home = flags.project ? (named ?? root) : (root ?? named);
      // Two imports at once would each find the same cards missing.
      const lock = await acquireLock(join(store.directory, 'locks'), 'import');
      try {
        const tasks = await tasksOf(board, flags.project, home);
        const steps = checkPlan(cards, tasks);
        const project = flags.dryRun ? undefined : (await findOrCreateProject(board, flags.project, home)).id;
        const into = project ? { project, begun: memory<string[]>(store, 'importing', board.id, project) } : undefined;
        const column = flags.column ?? (flags.github ? 'ready' : 'planned');
        await report(importPlan(steps, { board, tasks, column, into }), flags);
      } finally {
        lock.release();
      }
    });
  });
}

async function readCards(file: string | undefined, { github, label }: Flags): Promise<PlannedCard[]> {
  if (file !== undefined && !github && !label) return readPlan(file);
  const labels = label?.filter((name) => name.trim()) ?? [];
  if (file !== undefined || !github || labels.length === 0) {
    throw new UserError('Give either a file, or --github OWNER/REPO with --label LABEL.', EXIT.usage);
  }
  const { readIssues } = await import('../../board/plans/github.ts');
  return readIssues({ ...github, labels, onNotice: warn });
}

/** The embedded board may not have the project yet, and gets it only once the plan has passed. */
async function tasksOf(board: Board, reference: string | undefined, root: string | undefined): Promise<Task[]> {
  const project = await findProject(board, reference, root).catch((error: unknown) => {
    if (!isEmbedded(board) || !(error instanceof UserError)) throw error;
  });
  return project ? board.tasks(project.id) : [];
}

async function report(results: AsyncIterable<Imported>, { json, dryRun }: Flags): Promise<void> {
  const all: Imported[] = [];
  for await (const result of results) {
    all.push(result);
    const { key, title, column } = result;
    const done = column
      ? `${dryRun ? 'Would add' : `Added ${key}`} to ${COLUMN_NAMES[column]}`
      : `Already there as ${key}`;
    if (!json) print(`${done}: ${oneLine(title)}`);
  }
  const added = all.filter((result) => result.added).length;
  if (json) printJson(all);
  else print(`${count(added, 'card')} ${dryRun ? 'to add' : 'added'}, ${all.length - added} already there.`);
}

function repositoryName(text: string): Flags['github'] {
  const [, owner, repo] =
    /^(?:https:\/\/github\.com\/)?(\w[\w-]*)\/(?!\.\.?\/?$)([\w.-]+?)(?:\.git)?\/?$/.exec(text.trim()) ?? [];
  if (owner && repo) return { owner, repo };
  throw new InvalidArgumentError('Name it as OWNER/REPO.');
}
