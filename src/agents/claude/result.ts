import type { AgentFault, TurnResult, Usage } from '../agent.ts';
import { faultInError, faultOfStatus } from '../faults.ts';
import { amount, type Fields, fields, list, text } from '../json-lines.ts';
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

export function turnResult(event: Fields, signs: Signs): TurnResult {
  const message = text(event.result) || list(event.errors).map(text).join('\n') || text(event.subtype);
  const usage = usageOf(event);
  // A closed window alone is no failure: the turn may have gone on as paid extra usage.
  const limited = signs.window?.status === 'rejected' && limitNotice(message);
  if (event.is_error === false && !limited) return { ok: true, message: text(event.result), usage };
  return { ok: false, message, fault: faultOf(event, signs, message), usage };
}

function faultOf(event: Fields, { errorKind, window }: Signs, message: string): AgentFault | undefined {
  if (event.startup_failure_reason === 'resume_target_not_found') return { kind: 'session-lost' };
  const byText = limitInError(message);
  if (errorKind === 'rate_limit' || byText) {
    const resetsAt = window?.status === 'rejected' && amount(window.resetsAt) * 1000;
    return resetsAt ? { kind: 'usage-limit', resetsAt } : (byText ?? { kind: 'usage-limit' });
  }
  return FAULT_OF_KIND.get(errorKind) ?? faultOfStatus(amount(event.api_error_status)) ?? faultInError(message);
}

/** `modelUsage` and the cost cover the whole session, where `usage` covers one turn. */
function usageOf(event: Fields): Usage | undefined {
  if (!event.modelUsage) return undefined;
  const models = Object.values(fields(event.modelUsage)).map(fields);
  const total = (key: string): number => models.reduce((sum, model) => sum + amount(model[key]), 0);
  return {
    inputTokens: total('inputTokens') + total('cacheReadInputTokens') + total('cacheCreationInputTokens'),
    outputTokens: total('outputTokens'),
    costUsd: amount(event.total_cost_usd),
  };
}
