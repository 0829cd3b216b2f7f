/** The name of a worker's second or later slot. The first has the worker's own. */
export function slotName(worker: string, number: number): string {
  return `${worker}/${number}`;
}

export function workerOf(slot: string): string {
  return slot.replace(/\/\d+$/, '');
}
