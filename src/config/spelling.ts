import leven from 'leven';
import { listSettings } from './outline.ts';

/** The key that `written` spells, whether in camelCase, snake_case or another letter case. */
export function findKey(written: string, keys: string[]): string | undefined {
  return keys.find((key) => fold(key) === fold(written));
}

/** What to write instead of an unknown key, when it is close to one of `keys` or belongs in another section. */
export function suggestKey(written: string, keys: string[]): string | undefined {
  const distance = (key: string): number => leven(fold(key), fold(written));
  const swapped = (key: string): boolean => [...fold(key)].sort().join() === [...fold(written)].sort().join();
  const [nearest] = keys
    .filter((key) => distance(key) <= (key.length > 5 ? 2 : 1) || swapped(key) || sharesStem(key, written))
    .sort((a, b) => distance(a) - distance(b));
  const elsewhere = listSettings().find(({ path }) =>
    [path.at(-1) ?? '', path.join('')].some((name) => fold(name) === fold(written.split('.').at(-1) ?? '')),
  )?.path;
  if (!elsewhere) return nearest && `Did you mean "${nearest}"?`;
  if (elsewhere.length === 1) return `"${elsewhere[0]}" belongs at the top level, not indented.`;
  return `Write "${elsewhere.at(-1)}:" on its own line, indented under ${elsewhere.slice(0, -1).join('.')}.`;
}

/** `idle` for `idleSeconds`, or `environment` for `env`. */
function sharesStem(key: string, written: string): boolean {
  return fold(written).length > 3 && (fold(key).startsWith(fold(written)) || fold(written).startsWith(fold(key)));
}

function fold(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}
