import { createAgent } from '../agents/create.ts';
import type { Repository } from '../git/checkout.ts';
import { chooseSandbox } from '../sandbox/choose.ts';
import { becomeOwner } from '../store/owners.ts';
import { recoverCheckout } from '../workspaces/checkout/lend.ts';
import type { ActionContext } from './workspace.ts';

/** Brings back the commits of a run whose owner died. That takes a sandbox with git, and no agent's program. */
export async function recoverWorkspace(
  { paths, config, store }: ActionContext,
  repository: Repository,
  onNotice: (text: string) => void,
): Promise<void> {
  const name = config.agents[config.defaultAgent]?.image ? config.defaultAgent : 'stub';
  const agent = createAgent({ name, config, paths, profile: config.profile, ikwid: false, env: {} });
  const sandbox = await chooseSandbox({
    config,
    paths,
    store,
    repositoryRoot: repository.root,
    agent,
    overlay: false,
    onNotice,
  });
  const owner = await becomeOwner(store);
  await recoverCheckout({ store, config, owner: owner.id, sandbox, repository, onNotice }).finally(owner.close);
}
