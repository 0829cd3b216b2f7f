import { EXIT, UserError } from '../../errors.ts';
import type { TriggerFlags } from './flags.ts';

export function misuse(message: string): UserError {
  return new UserError(message, EXIT.usage);
}

/** A flag that would have no effect is a mistake, and is never passed over. */
export function refuseAny(flags: TriggerFlags, names: (keyof TriggerFlags)[], why: string): void {
  const given = names.find((name) => flags[name] !== undefined);
  if (given) throw misuse(`--${given.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} ${why}`);
}
