import type { AgentFault, TurnResult } from '../agent.ts';
import { faultInError, faultOfStatus } from '../faults.ts';
import { amount, type Fields, fields, text } from '../json-lines.ts';

// Any other name, such as contextWindowExceeded, is the card's own failure.
const FAULT_OF_NAME = new Map<unknown, AgentFault>([
  ['usageLimitExceeded', { kind: 'usage-limit' }],
  ['rateLimitExceeded', { kind: 'usage-limit' }],
  ['unauthorized', { kind: 'login' }],
  ['apiKeySpendLimitExceeded', { kind: 'credit' }],
  ['projectSpendLimitExceeded', { kind: 'credit' }],
  ['organizationSpendLimitExceeded', { kind: 'credit' }],
  ['serverOverloaded', { kind: 'provider' }],
  ['internalServerError', { kind: 'provider' }],
  ['flexUnavailable', { kind: 'provider' }],
  ['modelNotFound', { kind: 'provider' }],
]);

/** `limits` is the account's latest `rateLimits`. */
export function failure(error: Fields, limits: Fields = {}): TurnResult {
  const message = describeError(error);
  const typed = typedFault(error.codexErrorInfo);
  const worded = faultInError(message);
  // Codex also calls an empty account a usage limit, and only the wording has the reset time when no window does.
  const fault = typed?.kind === 'usage-limit' ? (worded ?? typed) : (typed ?? worded);
  const resetsAt = fault?.kind === 'usage-limit' && lastReset(limits);
  return { ok: false, message, fault: resetsAt ? { kind: 'usage-limit', resetsAt } : fault };
}

export function describeError({ message, additionalDetails }: Fields): string {
  return [text(message), text(additionalDetails)].filter(Boolean).join('\n');
}

function typedFault(info: unknown): AgentFault | undefined {
  // A failed connection is `{ someName: { httpStatusCode } }`, with null when no reply came.
  const status = fields(Object.values(fields(info))[0]).httpStatusCode;
  if (status === null) return { kind: 'provider' };
  return FAULT_OF_NAME.get(info) ?? faultOfStatus(amount(status));
}

/** When the last of the used-up windows opens again, or 0. */
function lastReset({ primary, secondary }: Fields): number {
  const closed = [primary, secondary].map(fields).filter((window) => amount(window.usedPercent) >= 100);
  return Math.max(0, ...closed.map((window) => amount(window.resetsAt) * 1000));
}
