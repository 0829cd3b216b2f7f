// A run for any machine stays on the board until one has room, so that it goes to whichever is free first.
import { digest } from '../../../text/digest.ts';
import type { Machine } from '../../runners/records.ts';

export interface Wish {
  agent: string;
  branch?: string;
  allowDirty?: boolean;
}

/** `promised` counts the runs that the machine has been given, and that hold no workspace yet. */
export function shouldTake(
  machine: Machine,
  promised: number,
  others: Machine[],
  { agent, allowDirty }: Wish,
): boolean {
  if (!machine.agents.includes(agent)) return false;
  if (room(machine, allowDirty) > promised) return true;
  // With only dirty checkouts left anywhere, the run goes to one, to be refused there with the files named.
  return room(machine, true) > promised && able(others, agent).every((other) => room(other, allowDirty) === 0);
}

/** The machines where a branch has work that is nowhere else. A run on it elsewhere would start a second history. */
export function holdersOf(machines: Machine[], branch: string | undefined): Machine[] {
  if (branch === undefined) return [];
  const mark = digest(branch);
  return machines.filter(({ workspaces }) =>
    workspaces.some((at) => at.unpushed?.includes(mark) || (at.branch === branch && (at.busy || at.changed))),
  );
}

export function whyNotTaken(machines: Machine[], { agent, branch }: Wish): string {
  const holders = holdersOf(machines, branch);
  if (holders.length > 0 && able(holders, agent).length === 0) {
    const names = holders.map(({ name }) => name).join(' and ');
    return `${branch} has work that is not pushed on ${names}, which is offline or lacks ${agent}. To run without that work, name a machine`;
  }
  const workspaces = able(machines, agent).flatMap((machine) => machine.workspaces);
  if (workspaces.length === 0) return `No machine with ${agent} and a workspace is online`;
  const total = workspaces.length;
  if (workspaces.every(({ busy }) => busy)) return `No free workspace (${total} online, all busy)`;
  const usable = workspaces.some(({ busy, problem }) => !busy && !problem);
  return usable ? 'Waiting for a machine to take it' : `No free workspace (${total} online, busy or unreadable)`;
}

function able(machines: Machine[], agent: string): Machine[] {
  return machines.filter(({ status, agents }) => status !== 'offline' && agents.includes(agent));
}

function room({ workspaces }: Machine, allowDirty = false): number {
  return workspaces.filter(({ busy, changed, problem }) => !busy && !problem && (allowDirty || !changed)).length;
}
