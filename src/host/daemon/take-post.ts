import { UserError } from '../../errors.ts';
import { departure } from '../../runs/daemon/departure.ts';
import { amendPost, postOf, readPost } from '../../runs/daemon/post.ts';
import { ring } from '../../store/owners.ts';
import type { DaemonContext } from './context.ts';
import type { DaemonRequest } from './daemon.ts';

/** Becomes the state folder's one daemon. False when an on-demand one finds that it is not needed. */
export async function takePost(
  { store, owner, paths, onDemand, emit }: DaemonContext,
  { interrupt, onReady }: DaemonRequest,
): Promise<boolean> {
  for (;;) {
    const held = readPost(store);
    if (held && (await ring(store, held.owner))) {
      // Whatever woke us was committed before we read the post, so a daemon that was not leaving then will see it.
      if (!held.stopping && onDemand) {
        onReady();
        return false;
      }
      if (!held.stopping && !held.onDemand)
        throw new UserError(`A daemon is running already, as process ${held.pid}. To end it, run: vp daemon stop`);
      if (!amendPost(store, held.owner, { successor: owner.id })) continue;
      emit({ type: 'notice', text: `Taking over from process ${held.pid}, as soon as it has no live run.` });
      onReady();
      await departure(store, held.owner, interrupt).catch(() => amendPost(store, held.owner, { successor: undefined }));
      if (interrupt.aborted) return false;
    }
    const taken = store.transaction(() => {
      const now = readPost(store);
      if (now && now.owner !== held?.owner) return false;
      const startedAt = new Date().toISOString();
      postOf(store).write({ owner: owner.id, pid: process.pid, startedAt, onDemand, configDirectory: paths.config });
      return true;
    });
    if (taken) return true;
  }
}
