import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { UserError } from '../errors.ts';
import { memory } from '../store/memory.ts';
import { modeField, type Shift } from './shift.ts';

export function machineName(): string {
  return hostname().split('.')[0] ?? '';
}

/** Registers with the board. The caller holds the seat's lock, so a namesake from this store is a dead predecessor. */
export async function enlist({
  board,
  store,
  project,
  name,
  agent,
  options,
}: Shift): Promise<{ id: string; heartbeatSeconds: number }> {
  const machine = machineName();
  const instance = store.transaction(() => {
    const remembered = memory<string>(store, 'instance');
    if (!remembered.read()) remembered.write(randomUUID());
    return remembered.read();
  });
  const { workers } = await board.workers(project.id);
  const namesake = workers.find((worker) => worker.name === name && worker.status !== 'offline');
  if (namesake && (namesake.instance ? namesake.instance !== instance : namesake.machine !== machine)) {
    throw new UserError(
      `A worker named ${name} is online already, on ${namesake.machine}. Give this one another --name.`,
    );
  }
  const request = {
    project: project.id,
    name,
    agent: agent.name,
    machine,
    instance,
    replace: true,
    ...modeField(options),
  };
  const { worker, heartbeatSeconds } = await board.register(request);
  return { id: worker.id, heartbeatSeconds };
}
