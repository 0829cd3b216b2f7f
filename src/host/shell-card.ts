import { type Board, isBoardError } from '../board/board.ts';
import type { Card, Task } from '../board/records.ts';
import { UserError } from '../errors.ts';
import type { Repository } from '../git/checkout.ts';
import { listRefs } from '../git/refs.ts';
import { branchName, DEFAULT_TEMPLATE } from '../worker/branch-name.ts';
import { requireCheckout } from './errand.ts';

export interface CardPlace {
  task: Task;
  card: Card | undefined;
  repository: Repository;
  branch: string;
}

/** Where a card's work is on this machine. `repo` outranks the card's own repository. */
export async function findCardPlace(board: Board, key: string, repo: string | undefined): Promise<CardPlace> {
  const task = await board.task(key);
  const [card, reports, projects] = await Promise.all([
    board.card(task.id).catch((error) => (isBoardError(error, 'not-found') ? undefined : Promise.reject(error))),
    board.reports(task.id, 20),
    board.projects(),
  ]);
  const project = projects.find(({ id }) => id === task.projectId);
  const repository = await requireCheckout(
    repo ?? task.repositoryLocalPath ?? card?.repositoryLocalPath ?? project?.repositoryLocalPath,
  );
  const known = [card?.branchName, ...reports.map((report) => report.branchName), branchName(DEFAULT_TEMPLATE, task)];
  const local = await listRefs(repository, ['refs/heads']);
  const branch = known.find((name) => name && local.has(`refs/heads/${name}`));
  if (branch) return { task, card, repository, branch };
  throw new UserError(`${task.key} has no branch in ${repository.root}. \`vp shell\` with no key opens the base.`);
}
