import type { Agent, Usage } from '../agents/agent.ts';
import { EXIT, UserError } from '../errors.ts';

export interface Budget {
  unit: 'dollars' | 'tokens';
  amount: number;
}

const SCALES: Record<string, number> = { '': 1, k: 1000, m: 1_000_000 };

/** A bare number is refused: it may be either unit, or what a shell left of `$2.50`. */
export function parseBudget(given: string): Budget | undefined {
  const text = given.trim().toLowerCase();
  const [, before, digits, scale = '', after] =
    /^(\$)?(\d+(?:\.\d+)?) ?([km])? ?(\$|usd|dollars?|tokens)?$/.exec(text) ?? [];
  const amount = Number(digits) * (SCALES[scale] ?? 1);
  const inDollars = before !== undefined || (after !== undefined && after !== 'tokens');
  const inTokens = scale !== '' || after === 'tokens';
  if (!(amount > 0) || inDollars === inTokens) return undefined;
  return inDollars ? { unit: 'dollars', amount } : { unit: 'tokens', amount: Math.round(amount) };
}

/** Infinite without a budget. */
export function leftOf(budget: Budget | undefined, used: Usage): number {
  return budget ? budget.amount - spent(budget, used) : Number.POSITIVE_INFINITY;
}

export function requireReachable(flag: string, budget: Budget | undefined, { name, reports }: Agent): void {
  if (!budget || reports === 'cost' || reports === budget.unit) return;
  const [what, fix] = reports
    ? ['no cost', 'Give it in tokens, such as 2m.']
    : ['neither tokens nor cost', 'Use --timeout.'];
  throw new UserError(`${name} reports ${what}, so it could never reach this ${flag}. ${fix}`, EXIT.usage);
}

/** As in `$5.12 of $5.00`. */
export function describeSpending(budget: Budget, used: Usage): string {
  return budget.unit === 'dollars'
    ? `${dollars(spent(budget, used))} of ${dollars(budget.amount)}`
    : `${grouped(spent(budget, used))} of ${grouped(budget.amount)} tokens`;
}

export function describeUsage({ inputTokens, cachedTokens, outputTokens, costUsd }: Usage): string {
  const cached = cachedTokens ? ` (${grouped(cachedTokens)} cached)` : '';
  const cost = costUsd === undefined ? '' : `, about ${dollars(costUsd)}`;
  return `Used ${grouped(inputTokens)} tokens in${cached} and ${grouped(outputTokens)} out${cost}.`;
}

function spent({ unit }: Budget, used: Usage): number {
  // Rounded, or ten dimes would fall short of a dollar.
  return unit === 'dollars' ? Number((used.costUsd ?? 0).toFixed(8)) : used.inputTokens + used.outputTokens;
}

function dollars(amount: number): string {
  return `$${amount > 0 && amount < 0.01 ? amount.toPrecision(2) : amount.toFixed(2)}`;
}

function grouped(amount: number): string {
  return amount.toLocaleString('en-US');
}
