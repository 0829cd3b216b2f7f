import type { AgentFault } from '../agent.ts';
import { faultInError, faultOfStatus } from '../faults.ts';

const AUTHENTICATION_FAILED = 41;
// Gemini CLI exits with the HTTP status, of which the system keeps one byte.
const STATUSES = [401, 402, 403, 404, 408, 429, 500, 502, 503, 504];

export function faultOf(exitCode: number, message: string): AgentFault | undefined {
  if (exitCode === AUTHENTICATION_FAILED) return { kind: 'login' };
  const fault = faultInError(message) ?? faultOfStatus(STATUSES.find((status) => status % 256 === exitCode) ?? 0);
  const seconds = fault?.kind === 'usage-limit' && /^Suggested retry after ([\d.]+)s/m.exec(message)?.[1];
  return seconds ? { kind: 'usage-limit', resetsAt: Date.now() + Math.ceil(Number(seconds) * 1000) } : fault;
}
