import type { PermissionRule } from '../../board/requests.ts';

export type Grant = Pick<PermissionRule, 'tool' | 'pattern' | 'wildcard'>;

// All that can chain, redirect or substitute in a shell, quoted or not, and a step up in a path.
const COMPOUND = /[;&|<>(){}`$\\\p{Cc}]|(^|[^\w.])\.\.($|[^\w.])/u;

/** Whether no wildcard may cover this. */
export function isCompound(detail: string): boolean {
  return COMPOUND.test(detail);
}

export function covers(grant: Grant, tool: string | undefined, detail: string): boolean {
  if (grant.tool !== tool) return false;
  return grant.wildcard ? !isCompound(detail) && matches(grant.pattern, detail) : grant.pattern === detail;
}

/** What an approval of `text` covers: that very text, or what the person's pattern matches. */
export function grantOf({ tool = '', text, pattern }: { tool?: string; text: string; pattern?: string }): Grant {
  return { tool, pattern: pattern ?? text, wildcard: pattern?.includes('*') ?? false };
}

// Not a regular expression, which several wildcards would make slow.
function matches(pattern: string, text: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop() ?? '';
  let at = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}
