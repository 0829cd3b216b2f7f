import { messageOf, UserError } from '../../errors.ts';

export interface Finding {
  check: string;
  /** A warning stops no work. A check is skipped when it does not apply, or needs one that failed. */
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  /** After a warning or a failure, it ends with what to do. */
  message: string;
}

const finding =
  (status: Finding['status']) =>
  (check: string, message: string): Finding => ({ check, status, message });

export const ok = finding('ok');
export const warning = finding('warning');
export const failed = finding('failed');
export const skipped = finding('skipped');

export type Tried<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: string };

/** Runs one of the worker's own checks, whose refusal carries the fix. */
export async function attempt<Value>(step: () => Value | Promise<Value>): Promise<Tried<Value>> {
  try {
    return { value: await step() };
  } catch (error) {
    return {
      problem: error instanceof UserError ? error.message : `${messageOf(error)}. Correct that, and try again.`,
    };
  }
}
