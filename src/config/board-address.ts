// Light on purpose: flag parsers import this without loading the config's schema.
import { UserError } from '../errors.ts';

export const URL_FIX =
  'Use an address such as http://localhost:3000 or https://host/prefix, with no user name, password, ? or #.';
export const TOKEN_FIX = 'Copy the token again: it is one word of plain ASCII characters, without "Bearer".';

/** An http(s) URL with no trailing slash. `origin` names where it came from, such as `--board-url`. */
export function requireUrl(text: string, origin: string): string {
  const url = readUrl(text);
  if (url) return url;
  throw new UserError(`${origin} cannot be "${withoutCredentials(text)}". ${URL_FIX}`);
}

export function requireToken(text: string, origin: string): string {
  const token = readToken(text);
  if (token) return token;
  throw new UserError(`${origin} is not a valid token. ${TOKEN_FIX}`);
}

export function readUrl(text: string): string | undefined {
  const url = /^https?:\/\/[^\s?#/][^\s?#]*$/i.test(text.trim()) ? URL.parse(text.trim()) : null;
  if (!url || url.username || url.password) return undefined;
  return `${url.origin}${url.pathname.replace(/\/+$/, '')}`;
}

export function readToken(text: string): string | undefined {
  return /^[!-~]+$/.test(text.trim()) ? text.trim() : undefined;
}

/** What is safe to show of a mistyped URL, which may be or carry a token. */
export function withoutCredentials(text: string): string {
  return text
    .trim()
    .replace(/^(\w+:\/\/)?.*@/s, '$1***@')
    .replace(/([\s?#]|vbp_).*/s, '$1***');
}
