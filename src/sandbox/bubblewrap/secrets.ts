import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { SETS_TOKEN } from '../toolchains/discover.ts';
import { entriesOf, headOf } from '../toolchains/files.ts';

// Readable by all, and where a scheduled worker is given its board token.
const SCHEDULERS = ['/etc/crontab', '/etc/cron.d', '/etc/environment', '/etc/systemd'];
// These hold much else, so only a file that sets the token is hidden.
const SCRIPT_FOLDERS = ['/etc/cron.hourly', '/etc/cron.daily', '/etc/profile.d', '/etc/default'];
const CREDENTIALS = /^(\.env(\..*)?|\.(net|pypi)rc|\.git-credentials|credentials(\..*)?)$/;
// These also name the mirror that a run should use, so they are hidden only when they hold a login.
const REGISTRY_SETTINGS = ['.npmrc', 'npmrc', 'etc/npmrc', '.condarc', 'pip.conf'];
const LOGIN = /_auth|_password|:\/\/[^/\s]+@/;

/** The files and folders within these roots that a run must not read. */
export function secretsIn(roots: string[]): string[] {
  const beside = roots.flatMap((root) => [
    ...entriesOf(root).flatMap(({ name }) => (CREDENTIALS.test(name) ? join(root, name) : [])),
    ...REGISTRY_SETTINGS.map((name) => join(root, name)).filter(holdsLogin),
  ]);
  // Root owns the machine's secrets, so dropping its capabilities does not keep it from reading them.
  const owned = process.getuid?.() === 0 ? ['/etc', '/usr/etc', '/usr/local/etc'].flatMap(notForEveryone) : [];
  const scripts = SCRIPT_FOLDERS.flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name)));
  const withToken = scripts.filter((file) => SETS_TOKEN.test(headOf(file)));
  return [...SCHEDULERS, ...withToken, ...beside, ...owned].filter((path) => existsSync(path));
}

function holdsLogin(file: string): boolean {
  return existsSync(file) && LOGIN.test(headOf(file));
}

function notForEveryone(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    if (entry.isSymbolicLink()) return [];
    const path = `${folder}/${entry.name}`;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats && !(stats.mode & 0o004)) return stats.size > 0 || entry.isDirectory() ? [path] : [];
    return entry.isDirectory() ? notForEveryone(path) : [];
  });
}
