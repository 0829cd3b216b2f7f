import { lastLines } from '../runs/excerpt.ts';
import type { Run } from '../runs/records.ts';
import type { Store } from '../store/store.ts';
import { oneLine } from '../text/plain.ts';
import { countFailure, countSuccess, isolate, notify } from './failures.ts';
import { act } from './fire.ts';
import { closeFiring, type Firing, openFirings, pruneFirings, selectFirings } from './firings.ts';
import { readTrigger } from './records.ts';
import { iso, labelOf, type Trigger } from './trigger.ts';
import { rearm } from './watches.ts';

/** Takes the end of a trigger's run. It belongs in the transaction that marks that end as dealt with. */
export function settleRun(store: Store, run: Run): void {
  const trigger = run.triggerId ? readTrigger(store, run.triggerId) : undefined;
  const firing = trigger && openFirings(store, trigger.id).find(({ runId }) => runId === run.id);
  if (!trigger || !firing) return;
  const status = run.status === 'failed' || run.status === 'cancelled' ? run.status : 'completed';
  close(store, firing, status, status === 'completed' ? null : howItEnded(run));
  // A turn that looked into a failed command does not show that the command works again.
  if (status === 'completed' && firing.cause !== 'failure') countSuccess(store, trigger);
  if (status === 'failed') takeFailure(store, trigger, firing, run);
}

/** A run that was removed before its end was dealt with must not hold its trigger back for ever. */
export function settleVanished(store: Store): void {
  const vanished = selectFirings(
    store,
    "status IN ('started', 'planning') AND runId NOTNULL AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = runId)",
  );
  for (const firing of vanished) store.transaction(() => close(store, firing, 'cancelled', 'Its run was removed.'));
}

function close(store: Store, firing: Firing, status: Firing['status'], detail: string | null): void {
  closeFiring(store, firing.id, { status, detail });
  pruneFirings(store, firing.triggerId);
  rearm(store, firing.triggerId);
}

function takeFailure(store: Store, trigger: Trigger, firing: Firing, run: Run): void {
  const logs = `All of its output: vp task logs ${run.id}`;
  if (run.kind !== 'command') {
    const problem = `Its agent's run ended badly: ${howItEnded(run)}\n${logs}`;
    if (trigger.kind === 'watch' || firing.cause !== 'failure') countFailure(store, trigger, problem);
    // This turn stood in for the notice of a failed command, which is now owed after all.
    else if (!failedBefore(store, firing))
      notify(store, trigger, `failed, and so did the agent that was told. ${problem}`);
    return;
  }
  const output = run.exitCode === null ? '' : lastLines(run.detail ?? '', 20);
  const how = `${run.exitCode === null ? 'did not finish:' : 'ended with'} ${howItEnded(run)}`;
  const report = [`Its command \`${oneLine(run.title, 1000)}\` ${how}`, output, logs].filter(Boolean).join('\n');
  const occasion = { cause: 'failure', dueAt: iso(Date.now()) } as const;
  const handedOn =
    trigger.action !== undefined &&
    isolate(store, () => act(store, trigger, occasion, `The ${labelOf(trigger)} failed. ${report}`)) === undefined;
  countFailure(store, trigger, handedOn ? undefined : report);
}

/** Whether the previous failure of this streak was followed by a failed turn too. */
function failedBefore(store: Store, { id, triggerId }: Firing): boolean {
  const [, before] = selectFirings(
    store,
    "triggerId = ? AND id < ? AND status IN ('completed', 'failed') ORDER BY id DESC LIMIT 2",
    triggerId,
    id,
  );
  return before?.cause === 'failure' && before.status === 'failed';
}

function howItEnded({ kind, exitCode, detail, status }: Run): string {
  return kind === 'command' && exitCode !== null ? `exit code ${exitCode}` : oneLine(detail || status, 500);
}
