import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Project } from '../../board/records.ts';
import { isLive, type Machine, type MachineRun } from '../../board/runners/records.ts';
import { useAction } from '../data/action.ts';
import { api, isMissing } from '../data/api.ts';
import { useDraft } from '../data/draft.ts';
import { useLive } from '../data/live.ts';
import { isNews, useOrders } from '../data/runners.ts';
import { Inbox } from '../inbox/inbox.tsx';
import { Problem } from '../problem.tsx';
import { Sheet } from '../sheet.tsx';
import { Transcript } from '../transcript.tsx';
import { MessageBox } from './message-box.tsx';
import { startAgain } from './new-run.tsx';
import { RunFacts, STATUSES, Status } from './status.tsx';

const TITLE_CHARACTERS = 90;

interface Props {
  id: string;
  project: Project;
  machines: Machine[];
  notice: ComponentChildren;
  onClose(): void;
}

export function RunSheet({ id, project, machines, notice, onClose }: Props): VNode | null {
  const { value, error } = useLive(id, isNews, () => readWithSession(id, project));
  const action = useAction();
  if (!value || isMissing(error)) {
    if (!error) return null;
    return (
      <Sheet title="This run cannot be shown" onClose={onClose}>
        <p class="pane muted">{isMissing(error) ? 'It may have expired, or been removed.' : error.message}</p>
      </Sheet>
    );
  }
  const { run, turns } = value;
  const title = headOf(run.prompt);
  const canRetry = run.orderedBy !== undefined && (run.status === 'failed' || run.status === 'cancelled');
  const open = (other: string): void => location.replace(`#${project.key}/runs/${other}`);
  const above = (
    <>
      <Status run={run} />
      <RunFacts run={run} />
    </>
  );
  return (
    <Sheet title={title} above={above} onClose={onClose}>
      <div class="pane filling">
        {notice || <Problem error={error ?? action.error} />}
        {title !== run.prompt && (
          <details>
            <summary>The whole prompt</summary>
            <p class="log" dir="auto">
              {run.prompt}
            </p>
          </details>
        )}
        {run.detail && (
          <p class={`notice prose outcome ${STATUSES[run.status].tone}`} role="status" dir="auto">
            {run.detail}
          </p>
        )}
        {(isLive(run) || canRetry || turns.length > 1) && (
          <div class="row turns">
            {turns.length > 1 && (
              <select aria-label="Message" value={run.id} onChange={(event) => open(event.currentTarget.value)}>
                {turns.toReversed().map((turn, index) => (
                  <option key={turn.id} value={turn.id}>
                    {index + 1} of {turns.length} · {STATUSES[turn.status].name} · {headOf(turn.prompt)}
                  </option>
                ))}
              </select>
            )}
            {canRetry && (
              <button type="button" onClick={() => startAgain(project, run)}>
                Start again
              </button>
            )}
            {isLive(run) && (
              <button
                type="button"
                class="danger"
                disabled={action.isBusy || run.cancelRequestedAt !== undefined}
                onClick={() => action.run(() => api('POST', `runs/${run.id}/cancel`, {}))}
              >
                Cancel run
              </button>
            )}
          </div>
        )}
        {run.runId && <Inbox project={project} runId={run.runId} />}
        {run.startedAt && (
          <Transcript
            path={`runs/${run.id}/transcript`}
            concerns={({ kind, run: grown = run.id }) => kind === 'runners' && grown === run.id}
            command={`vp task logs ${run.runId}`}
          />
        )}
        {run.sessionId && (
          <FollowUp run={run} machines={machines.filter((machine) => machine.id === run.machineId)} onRun={open} />
        )}
      </div>
    </Sheet>
  );
}

function FollowUp({ run, machines, onRun }: { run: MachineRun; machines: Machine[]; onRun(id: string): void }): VNode {
  const [text = '', setText] = useDraft<string>(`message ${run.sessionId}`);
  const [isSent, setSent] = useState(false);
  const { submit, isBusy, error } = useAction();
  const order = useOrders();
  const checkout = machines[0]?.workspaces.find(({ name }) => name === run.workspace);
  async function send({ allowDirty }: Record<string, string>): Promise<void> {
    const { id } = await order<MachineRun>(`runs/${run.id}/messages`, {
      prompt: text,
      allowDirty: allowDirty === 'on',
    });
    setText(undefined);
    // A live agent may take the message into the run that is on show.
    if (isLive(run)) setSent(true);
    else onRun(id);
  }
  return (
    <form class="follow-up" onSubmit={submit(send)}>
      <MessageBox label="Follow-up" machines={machines} text={text} onText={(typed) => setText(typed || undefined)} />
      <Problem error={error} />
      <div class="row">
        <button type="submit" class="primary" disabled={isBusy}>
          Send
        </button>
        {Boolean(checkout?.changed) && (
          <label>
            <input type="checkbox" name="allowDirty" /> Work on top of uncommitted changes
          </label>
        )}
        <small role="status">
          {isSent && isLive(run) && !text && 'Sent. The agent gets it now, or when its turn ends.'}
        </small>
      </div>
    </form>
  );
}

async function readWithSession(id: string, project: Project): Promise<{ run: MachineRun; turns: MachineRun[] }> {
  const { item: run } = await api<{ item: MachineRun }>('GET', `runs/${encodeURIComponent(id)}`);
  if (!run.sessionId) return { run, turns: [run] };
  const { items } = await api<{ items: MachineRun[] }>(
    'GET',
    `runs?projectId=${project.id}&sessionId=${run.sessionId}`,
  );
  return { run, turns: items };
}

function headOf(prompt: string): string {
  const characters = [...(prompt.slice(0, 4 * TITLE_CHARACTERS).split('\n')[0] ?? '')];
  return characters.slice(0, TITLE_CHARACTERS).join('') + (characters.length > TITLE_CHARACTERS ? '…' : '');
}
