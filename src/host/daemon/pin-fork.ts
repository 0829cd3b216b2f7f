import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { historyOf, openHistory } from '../../agents/home.ts';
import { UserError } from '../../errors.ts';
import { readRef } from '../../git/refs.ts';
import type { ForkPoint } from '../../runs/sessions/records.ts';
import { originDirectory, type Source } from '../../runs/sessions/source.ts';
import { NO_OWNER } from '../../sandbox/probe.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { oneLine } from '../../text/plain.ts';
import { createSites } from '../sites.ts';
import type { Preflight } from './preflight.ts';

/** Fixes what the new session `id` starts from, since its source may go on long before its own first turn. */
export async function pinFork(
  { paths, store, flags, onNotice }: Preflight,
  source: Source,
  id: string,
): Promise<ForkPoint> {
  const { nativeId, branch } = source;
  if (nativeId === null)
    throw new UserError(`Session ${source.id} has no conversation to fork yet. Wait until its first turn has begun.`);
  const request = { paths, store, owner: '', forced: undefined, fallback: undefined, recycle: false, onNotice };
  // Copying needs no provider, whose key only the daemon may have.
  const sites = createSites({ ...request, flags: { ...flags, provider: undefined } });
  try {
    const { sandbox, worktrees } = await sites.open(source.repository);
    const commit = branch === null ? undefined : await readRef(worktrees.settings.repository, `refs/heads/${branch}`);
    await copyHistory(sandbox, id, source.directory, originDirectory(store, id));
    return { nativeId, commit };
  } finally {
    await sites.close();
  }
}

/** The sandbox makes the copy: a live source could lead the host astray by a link. */
async function copyHistory(sandbox: Sandbox, id: string, from: string, to: string): Promise<void> {
  const history = { ...historyOf(from), writable: false };
  if (!existsSync(history.source)) return;
  const workspace = openHistory({ sessionDirectory: to, workspace: to }).source;
  const command = ['cp', '-RP', `${sandbox.pathOf(history)}/.`, '.'];
  const launch = { id, owner: NO_OWNER, command, workspace, env: {}, mounts: [history], offline: true };
  const copying = await sandbox.start(launch);
  copying.stdin.on('error', () => {}).end();
  copying.stdout.resume();
  const [complaint, { code }] = await Promise.all([text(copying.stderr), copying.exited]);
  if (code !== 0) throw new UserError(`The conversation could not be copied (${oneLine(complaint)}). Try again.`);
}
