// The half of a session that, unlike its cookie, no other port of this host is given.
const ITEM = 'session-key';

export function keepKey(key: string): void {
  localStorage.setItem(ITEM, key);
}

/** The sign-in link ends at an address that holds the key. */
export function takeKeyFromAddress(): void {
  const [, key] = /^#key=([\w-]{43})$/.exec(location.hash) ?? [];
  if (!key) return;
  keepKey(key);
  history.replaceState(null, '', '/');
}

/** Read for each request, since another tab may have signed in anew. */
export function keyHeader(): Record<string, string> {
  return { 'x-session-key': localStorage.getItem(ITEM) ?? '' };
}
