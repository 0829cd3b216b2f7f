import type { VNode } from 'preact';
import type { Project, Worker } from '../../board/records.ts';
import type { Action } from '../data/action.ts';
import { api } from '../data/api.ts';
import { Elapsed } from '../time.tsx';

export const STEP_NAMES = {
  preparing_workspace: 'Preparing',
  agent_running: 'Agent running',
  verifying: 'Verifying',
  handing_over: 'Handing over',
};

const STATUS_NAMES = { idle: 'Idle', working: 'Working', paused: 'Paused', offline: 'Offline' };

export function Workers({ project, workers, run }: { project: Project; workers: Worker[]; run: Action['run'] }): VNode {
  if (workers.length === 0) {
    return (
      <p class="muted">
        No worker is running. Start one with <code>vp board work {project.key} --agent claude --poll 2m</code>
      </p>
    );
  }
  function stop({ id, name, taskKey, status }: Worker): void {
    if (status === 'working' && !confirm(`Stop ${name}? Its run of ${taskKey} ends, and the card is given back.`))
      return;
    void run(() => api('POST', `workers/${id}/stop`, {}));
  }
  return (
    <ul class="workers" aria-label="Workers">
      {workers.map((worker) => {
        const { id, name, status, step, taskKey, taskStartedAt, statusReason } = worker;
        const verb = status === 'offline' ? 'Remove' : 'Stop';
        const isStopping = worker.stopRequestedAt !== undefined && status !== 'offline';
        return (
          <li key={id}>
            <span class={`dot ${status}`} />
            <div class="who">
              <b>{name}</b>
              <span class="facts">
                <span>
                  {isStopping ? 'Stopping' : status === 'working' && step ? STEP_NAMES[step] : STATUS_NAMES[status]}
                </span>
                {statusReason && <span>{statusReason}</span>}
                {taskKey && <a href={`#${taskKey}`}>{taskKey}</a>}
                {status === 'working' && taskStartedAt && <Elapsed since={taskStartedAt} />}
              </span>
            </div>
            <button
              type="button"
              class="quiet"
              aria-label={`${verb} ${name}`}
              disabled={isStopping}
              onClick={() => stop(worker)}
            >
              {verb}
            </button>
          </li>
        );
      })}
    </ul>
  );
}
