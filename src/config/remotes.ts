// Light on purpose: flag parsers import this without loading the config's schema.
export const REMOTE_FIX =
  'Use an address such as https://host/team/app.git, git@host:team/app.git or file:///srv/app.git, with no password.';

const HOST = String.raw`(?:\w[\w.-]*|\[[\da-f:]+\])`;
const USER = String.raw`(?:\w[\w.-]*@)?`;
// Nothing here can be read by git as an option or as a remote helper (`ext::…`).
const REMOTE = new RegExp(
  String.raw`^((?:(?:https?|git)://|ssh://${USER})${HOST}(?::\d+)?/|file:///|/|${USER}${HOST}:(?![:-]|//))([^\s?#\p{C}]+)$`,
  'iu',
);

/** The address, if it is one that a worker may clone. */
export function readRemote(text: string): string | undefined {
  return REMOTE.exec(text.trim())?.[0];
}

/** The same for two spellings of an address: the host's letter case, a last slash and `.git` do not count. */
export function normalRemote(text: string): string | undefined {
  const [, start, path] = REMOTE.exec(text.trim()) ?? [];
  return start && path && `${start.toLowerCase()}${path.replace(/(\.git)?\/?$/, '')}`;
}
