import type { OrderOf } from './orders.ts';
import type { Machine, MachineRun, WorkspaceAction } from './records.ts';

/** A person's side of the console, on a served board or on this machine's store. `project` is an id. */
export interface Console {
  machines(project: string): Promise<Machine[]>;
  /** Newest first. */
  runs(project: string, limit: number): Promise<MachineRun[]>;
  /** By the start of its id. */
  run(run: string): Promise<MachineRun>;
  transcript(run: string, cursor: string): Promise<{ text: string; cursor: string; ended: boolean }>;
  start(project: string, order: OrderOf<'start'> & { machine?: string }): Promise<MachineRun>;
  send(run: string, order: Omit<OrderOf<'message'>, 'session'>): Promise<MachineRun>;
  cancel(run: string): Promise<MachineRun>;
  act(project: string, order: OrderOf<'action'> & { machine: string }): Promise<WorkspaceAction>;
  action(id: string): Promise<WorkspaceAction>;
  /** Calls `onChange` whenever the subject or its transcript may have changed, until the signal aborts. */
  watch(subject: MachineRun | WorkspaceAction, onChange: () => void, signal: AbortSignal): Promise<void>;
}
