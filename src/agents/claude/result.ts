import type { AgentFault, TurnResult, Usage } from '../agent.ts';
import { faultInError, faultOfStatus } from '../faults.ts';
import { amount, type Fields, list, text } from '../json-lines.ts';
import { limitInError, limitNotice } from '../limits.ts';

/** What earlier events of the turn said about a failure. */
export interface Signs {
  /** The `error` of the latest assistant message. */
  errorKind?: string;
  /** The latest `rate_limit_info`. */
  window?: Fields;
}

const FAULT_OF_KIND = new Map<string | undefined, AgentFault>([
  ['authentication_failed', { kind: 'login' }],
  ['oauth_org_not_allowed', { kind: 'login' }],
  ['billing_error', { kind: 'credit' }],
  ['server_error', { kind: 'provider' }],
  ['overloaded', { kind: 'provider' }],
  ['model_not_found', { kind: 'provider' }],
]);

export function turnResult(event: Fields, signs: Signs, usage: Usage | undefined): TurnResult {
  const message = text(event.result) || list(event.errors).map(text).join('\n') || text(event.subtype);
  // A closed window alone is no failure: the turn may have gone on as paid extra usage.
  const limited = signs.window?.status === 'rejected' && limitNotice(message);
  if (event.is_error === false && !limited) return { ok: true, message: text(event.result), usage };
  return { ok: false, message, fault: faultOf(event, signs, message), usage };
}

function faultOf(event: Fields, { errorKind, window }: Signs, message: string): AgentFault | undefined {
  if (event.startup_failure_reason === 'resume_target_not_found') return { kind: 'session-lost' };
  if (event.subtype === 'error_max_budget_usd') return { kind: 'budget' };
  const byText = limitInError(message);
  if (errorKind === 'rate_limit' || byText) {
    const resetsAt = window?.status === 'rejected' && amount(window.resetsAt) * 1000;
    return resetsAt ? { kind: 'usage-limit', resetsAt } : (byText ?? { kind: 'usage-limit' });
  }
  return FAULT_OF_KIND.get(errorKind) ?? faultOfStatus(amount(event.api_error_status)) ?? faultInError(message);
}
