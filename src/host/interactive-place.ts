import { isAllowable, isAllowed, requireAllowable } from '../config/allowed-dirs.ts';
import type { Paths } from '../config/paths.ts';
import { UserError } from '../errors.ts';
import type { Repository } from '../git/checkout.ts';
import { isWithin } from '../sandbox/paths.ts';
import { listRegistered } from '../workspaces/registry.ts';

export interface Place {
  /** A real path. The agent changes its files on purpose. */
  workspace: string;
  /** Where the agent starts: the workspace, or a folder in it. */
  directory: string;
  repository: Repository | undefined;
}

/** In a subfolder the agent gets the whole checkout, which git needs, unless only the subfolder is allowed. */
export function findPlace(paths: Paths, given: string, repository: Repository | undefined): Place {
  const directory = requireAllowable(given);
  if (!repository) return { workspace: directory, directory, repository };
  const { root, commonDir } = repository;
  if (isWithin(directory, commonDir)) {
    throw new UserError(`${directory} is part of a git directory, not a checkout. Name a checkout with -w.`);
  }
  if (listRegistered(repository).some(({ path }) => isWithin(directory, path))) {
    throw new UserError(`${directory} is in a task's worktree. Open that with: vp shell KEY`);
  }
  const whole = isAllowed(paths, root) || (isAllowable(root) && !isAllowed(paths, directory));
  return { workspace: whole ? root : directory, directory, repository };
}
