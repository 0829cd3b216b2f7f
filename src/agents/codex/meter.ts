import type { AgentEvent, Usage } from '../agent.ts';
import { amount, type Fields, fields } from '../json-lines.ts';
import { addUsage, NO_USAGE, usageSince } from '../usage.ts';

/** One turn's share of Codex's totals, which run over each thread's whole life. Subagents' threads count too. */
export class Meter {
  /** Undefined until the turn has started. */
  usage: Usage | undefined;
  readonly #totals = new Map<unknown, Usage>();

  onTurnStarted(): void {
    this.usage ??= NO_USAGE;
  }

  /** A resumed thread tells its total before the turn starts, and a failed request repeats the total. */
  onUpdate({ threadId, tokenUsage }: Fields): AgentEvent[] {
    const total = usageOf(fields(tokenUsage).total);
    const before = this.#totals.get(threadId);
    this.#totals.set(threadId, total);
    if (!this.usage) return [];
    this.usage = addUsage(this.usage, before ? usageSince(before, total) : usageOf(fields(tokenUsage).last));
    return [{ type: 'usage', usage: this.usage }];
  }
}

function usageOf(counts: unknown): Usage {
  const { inputTokens, cachedInputTokens, outputTokens } = fields(counts);
  return {
    inputTokens: amount(inputTokens),
    cachedTokens: amount(cachedInputTokens),
    outputTokens: amount(outputTokens),
  };
}
