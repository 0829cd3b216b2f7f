import { digest } from '../text/digest.ts';
import { seatsInJournal } from './journal.ts';
import type { Shift } from './shift.ts';
import { slotName } from './slot-name.ts';
import { MOST_JOBS } from './team.ts';

export function seatOf({ board, project }: Pick<Shift, 'board' | 'project'>, name: string): string {
  return digest(board.id, project.id, name);
}

/** The slots after the first. A heartbeat names one task, so each is a worker of its own to the board. */
export function furtherSlots(shift: Shift): Shift[] {
  return slotsFrom(shift, 2, shift.options.jobs);
}

/** The slots beyond `--jobs` in which a predecessor left an attempt. */
export function deadSlots(shift: Shift): Shift[] {
  const seats = seatsInJournal(shift.store);
  if (seats.length === 0) return [];
  return slotsFrom(shift, shift.options.jobs + 1, MOST_JOBS).filter(({ seat }) => seats.includes(seat));
}

function slotsFrom(shift: Shift, first: number, last: number): Shift[] {
  return Array.from({ length: last - first + 1 }, (_, index) => {
    const name = slotName(shift.name, first + index);
    return { ...shift, name, seat: seatOf(shift, name) };
  });
}
