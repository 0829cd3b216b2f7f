import { UserError } from '../../errors.ts';
import { isAncestor, readRef } from '../../git/refs.ts';
import { findSharedBase } from '../../git/shared-base.ts';
import { defaultBranch, fetchFromOrigin, trackOrigin } from '../actions/origin.ts';
import { saveDetachedCommits } from '../actions/reset.ts';
import { type Head, requireBranchName, switchTo } from '../actions/switch.ts';
import type { WorkingCopy } from '../actions/working-copy.ts';

export interface BranchRequest {
  branch: string;
  base?: string;
  dirty: boolean;
  signal?: AbortSignal;
  onNotice(text: string): void;
}

/** Fetches, then checks out the branch: the one here, else origin's, else a new one on the base. Returns its commit. */
export async function checkOutRunBranch(copy: WorkingCopy, head: Head, request: BranchRequest): Promise<string> {
  const { branch, dirty, signal, onNotice } = request;
  const { repository } = copy;
  await requireBranchName(copy, branch);
  const fetched = async (name: string): Promise<string | undefined> => {
    const { tip, failure } = await fetchFromOrigin(copy, name, signal);
    if (failure) onNotice(`Could not fetch ${name}, so the run starts from what is here. ${failure}`);
    return tip;
  };
  const [local, remote] = await Promise.all([readRef(repository, `refs/heads/${branch}`), fetched(branch)]);
  let tip = local ?? remote;
  if (local && remote && !(await isAncestor(repository, remote, local))) {
    if (!dirty && (await isAncestor(repository, local, remote))) tip = remote;
    else onNotice(`origin's ${branch} has commits that the one here lacks. The run starts from the one here.`);
  }
  if (!tip) {
    const base = request.base ?? (await defaultBranch(copy));
    const name = base.replace(/^origin\//, '');
    const isBranch = await requireBranchName(copy, name).then(
      () => true,
      () => false,
    );
    tip = (isBranch && (await fetched(name))) || (await findSharedBase(repository, base)).commit;
  }
  const saved = await saveDetachedCommits(copy, head);
  if (saved.length > 0) onNotice(saved.join('\n'));
  await switchTo(copy, head, { branch, tip }).catch((error: Error) => {
    throw new UserError(`${repository.root} could not be switched to ${branch}, and is as it was. ${error.message}`);
  });
  if (remote && !local) await trackOrigin(copy, branch);
  return tip;
}
