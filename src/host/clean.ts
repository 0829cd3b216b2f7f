import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listAllowed } from '../config/allowed-dirs.ts';
import type { Config, SandboxKind } from '../config/config.ts';
import type { Paths } from '../config/paths.ts';
import { findRepository, type Repository } from '../git/checkout.ts';
import { expiredRunIds, oldestKept } from '../runs/expiry.ts';
import { removeRuns, settleOrphans } from '../runs/records.ts';
import { expireSessions } from '../runs/sessions/expiry.ts';
import { readSession } from '../runs/sessions/records.ts';
import { removeLeftovers } from '../sandbox/leftovers.ts';
import { tryLock } from '../store/lock.ts';
import { ring, ringAll } from '../store/owners.ts';
import type { Store } from '../store/store.ts';
import { count } from '../text/plain.ts';
import { removeWorktree } from '../workspaces/create.ts';
import { abandonedFences } from '../workspaces/fence.ts';
import { listRegistered, worktreeLock } from '../workspaces/registry.ts';
import { reasonToKeep } from '../workspaces/removable.ts';
import { removeTree } from '../workspaces/remove-tree.ts';
import { unusedSetups } from '../workspaces/setup-cache.ts';
import { Spares } from '../workspaces/spares.ts';

export interface Finding {
  what: string;
  path?: string;
  /** Why it stays, if it does. */
  kept?: string;
}

interface Cleaning {
  paths: Paths;
  config: Config;
  store: Store;
  dryRun: boolean;
}

/** Removes what vp made and can prove that nobody needs, and names what it has to leave. */
export async function* clean(cleaning: Cleaning): AsyncGenerator<Finding> {
  const { paths, config, store, dryRun } = cleaning;
  await settleOrphans(store);
  // First, so that nothing still writes to what goes next.
  const used = store.all<{ sandbox: SandboxKind }>('SELECT DISTINCT sandbox FROM runs WHERE sandbox NOT NULL');
  for (const { sandbox } of dryRun ? [] : used) {
    await removeLeftovers(sandbox, async (owner) => !(await ring(store, owner)), cleaning);
  }

  const repositories = (await Promise.all(listAllowed(paths).map(findRepository))).filter(
    (found) => found !== undefined,
  );
  for (const repository of new Map(repositories.map((found) => [found.commonDir, found])).values()) {
    yield* cleanWorktrees(cleaning, repository);
  }

  const within = (name: string): string[] => {
    const folder = join(paths.state, name);
    return existsSync(folder) ? readdirSync(folder).map((entry) => join(folder, entry)) : [];
  };
  const oldest = oldestKept(config.logs);
  // A task's conversation lasts as long as its session does.
  const isOld = (path: string): boolean => statSync(path).mtime < oldest && !readSession(store, basename(path));
  const idle = (await ringAll(store)) === 0;
  yield* remove(cleaning, 'a cached setup', unusedSetups(paths.state));
  // A live worker may be using any of these.
  yield* remove(
    cleaning,
    "a dead worker's scratch files",
    idle ? [...within('homes'), ...abandonedFences(paths.state)] : [],
  );
  yield* remove(cleaning, 'an old agent session', idle ? within('sessions').filter(isOld) : []);
  for (const path of within('kept'))
    yield { what: "a run's git directory", path, kept: 'it may hold commits that are nowhere else' };

  const expired = expiredRunIds(store, config.logs);
  if (!dryRun) {
    removeRuns(store, expired);
    expireSessions(store, oldest);
  }
  if (expired.length > 0) yield { what: count(expired.length, 'expired transcript') };
}

async function* cleanWorktrees(cleaning: Cleaning, repository: Repository): AsyncGenerator<Finding> {
  const { paths, store, dryRun } = cleaning;
  const worktrees = listRegistered(repository);
  for (const worktree of worktrees) {
    const lock = await tryLock(...worktreeLock(paths.state, repository, worktree.branch));
    try {
      const kept = lock ? await reasonToKeep(paths.state, repository, worktree) : 'it is in use';
      if (!kept && !dryRun) await removeWorktree(worktree);
      yield { what: `the worktree of ${worktree.branch}`, path: worktree.path, kept };
    } finally {
      lock?.release();
    }
  }
  for (const folder of new Set([`${repository.root}-worktrees`, ...worktrees.map(({ path }) => dirname(path))])) {
    const spares = new Spares(repository, folder, '');
    yield* remove(cleaning, "a dead worker's spare checkout", await spares.orphans((owner) => ring(store, owner)));
    if (!dryRun) await spares.close();
  }
}

async function* remove({ dryRun }: Cleaning, what: string, paths: string[]): AsyncGenerator<Finding> {
  if (!dryRun) await removeTree(...paths);
  for (const path of paths) yield { what, path };
}
