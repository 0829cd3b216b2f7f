import type { AgentFault } from './agent.ts';
import { errorLines, limitInError } from './limits.ts';

/** Codex and opencode obey any Retry-After in silence, for hours if told to. They get this long. */
export const LONGEST_RETRY_MS = 120_000;

// Each matches from the start of an error line.
const WORDINGS: [RegExp, AgentFault][] = [
  [
    /^(No conversation found with session ID|no rollout found for thread|Error resuming session: )/i,
    { kind: 'session-lost' },
  ],
  [/^(Not logged in ·|Invalid API key ·|Failed to authenticate\. API Error)/, { kind: 'login' }],
  [/^(Your access token could not be refreshed|unexpected status 40[13] )/, { kind: 'login' }],
  [/^API key (not valid|expired)\. Please /, { kind: 'login' }],
  [/^(Your credit balance is too low|Your prepayment credits are depleted)/, { kind: 'credit' }],
  [/^You exceeded your current quota(\.$|, .*platform\.openai\.com)/, { kind: 'credit' }],
  [/^(exception TypeError: fetch failed|models\/\S+ is not found|ProviderModelNotFoundError: )/, { kind: 'provider' }],
  [/^(Credit balance is too low|Quota exceeded\. Check your plan|unexpected status 402 )/, { kind: 'credit' }],
  [/^(Selected model is at capacity|We're currently experiencing high demand)/, { kind: 'provider' }],
  [/^(Repeated 529 Overloaded|unexpected status (404|5\d\d) |stream disconnected before)/, { kind: 'provider' }],
];

/** The fault that the wording of an agent's error shows. For use where no structured field tells. */
export function faultInError(text: string, now: number = Date.now()): AgentFault | undefined {
  const lines = errorLines(text);
  return limitInError(text, now) ?? WORDINGS.find(([wording]) => lines.some((line) => wording.test(line)))?.[1];
}

/** The fault behind a provider's HTTP status. A 400 or 413 is about the request, and so about the card. */
export function faultOfStatus(status: number): AgentFault | undefined {
  if (status === 401 || status === 403) return { kind: 'login' };
  if (status === 402) return { kind: 'credit' };
  if (status === 429) return { kind: 'usage-limit' };
  // A 404 is a mistyped model or base URL.
  return status === 404 || status === 408 || status >= 500 ? { kind: 'provider' } : undefined;
}
