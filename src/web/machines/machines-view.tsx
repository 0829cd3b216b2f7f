import type { VNode } from 'preact';
import type { Machine } from '../../board/runners/records.ts';
import { count } from '../../text/plain.ts';
import { useMachines } from '../data/runners.ts';
import { Frame, type View } from '../frame.tsx';
import { Moment } from '../time.tsx';
import { NoMachine } from './no-machine.tsx';
import { Workspace } from './workspace.tsx';

const STATUS_NAMES = { online: 'Online', asleep: 'Starts when needed', offline: 'Offline since ' };

export function MachinesView(view: View): VNode {
  const { project } = view;
  const { value, error } = useMachines(project.id);
  const machines = value?.items;
  return (
    <Frame {...view} error={error}>
      {machines && (
        <div class="sheaf">
          <div class="overview">
            <h1>{headline(machines)}</h1>
          </div>
          {machines.length === 0 && <NoMachine project={project} />}
          {machines.map((machine) => (
            <section key={machine.id} class="machine" aria-label={machine.name}>
              <header>
                <span class={`dot ${machine.status === 'online' ? 'good' : ''}`} />
                <h2>{machine.name}</h2>
                <span class="facts">
                  <span>
                    {STATUS_NAMES[machine.status]}
                    {machine.status === 'offline' && <Moment at={machine.lastSeenAt} />}
                  </span>
                </span>
                <ul class="row" aria-label="Agents">
                  {machine.agents.map((agent) => (
                    <li key={agent} class="pill">
                      {agent}
                    </li>
                  ))}
                </ul>
              </header>
              <ul aria-label="Workspaces">
                {machine.workspaces.map((checkout) => (
                  <Workspace key={checkout.name} project={project} machine={machine} checkout={checkout} />
                ))}
                {machine.workspaces.length === 0 && (
                  <li class="workspace muted">
                    <span>
                      It lends no checkout to this project. Inside one there, run <code>vp workspace add</code>
                    </span>
                  </li>
                )}
              </ul>
            </section>
          ))}
        </div>
      )}
    </Frame>
  );
}

function headline(machines: Machine[]): string {
  if (machines.length === 0) return 'No machines yet';
  const ready = machines.filter(({ status }) => status !== 'offline');
  if (ready.length === 0) return 'No machine is online';
  const workspaces = ready.flatMap((machine) => machine.workspaces);
  const free = workspaces.filter(({ busy, problem }) => !busy && !problem).length;
  return `${count(ready.length, 'machine')}, ${free} of ${count(workspaces.length, 'workspace')} free`;
}
