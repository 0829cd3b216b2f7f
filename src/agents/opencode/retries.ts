import type { AgentEvent, AgentFault } from '../agent.ts';
import { faultInError, LONGEST_RETRY_MS } from '../faults.ts';

const ENTRY = /^timestamp=\S+ level=(\w+) .*?message=("[^"]*"|\S+)/;
const LIMIT = /\b(limit|quota|exhausted|too many requests)\b/i;

/** Reads opencode's log, and gives up on a failed model request that is not tried again soon. */
export class RetryWatch {
  lastError = '';
  readonly #giveUp: (message: string, fault: AgentFault) => void;
  #wait: NodeJS.Timeout | undefined;

  constructor(giveUp: (message: string, fault: AgentFault) => void) {
    this.#giveUp = giveUp;
  }

  /** Undefined for a line that is not the log's. */
  read(line: string): AgentEvent[] | undefined {
    const [, level, subject] = ENTRY.exec(line) ?? [];
    if (!level) return undefined;
    // A new request, a subagent's too, shows that the turn goes on.
    if (subject === 'stream') this.stop();
    if (level !== 'ERROR') return [];
    const quoted = / error(?:\.error)?="(?:AI_\w+: )?((?:[^"\\]|\\.){0,2000})/.exec(line)?.[1];
    const message = quoted?.replaceAll('\\"', '"') ?? '';
    this.lastError = message || this.lastError;
    if (subject !== '"stream error"') return [];
    // The log has no status, only the provider's words.
    const fault = faultInError(message) ?? { kind: LIMIT.test(message) ? 'usage-limit' : 'provider' };
    this.stop();
    this.#wait = setTimeout(this.#giveUp, LONGEST_RETRY_MS, message, fault).unref();
    return [{ type: 'notice', text: `The model request failed: ${message}` }];
  }

  stop(): void {
    clearTimeout(this.#wait);
  }
}
