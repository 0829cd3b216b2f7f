// Codex saves its login by rename, which fails on a mounted file and so loses a single-use token. It does follow a
// link. So the real file lives in a folder of its own, which runs share, and every other `auth.json` links to it.
import { lstatSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Mount } from '../../config/config.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Setup } from '../backend.ts';
import type { Home } from '../home.ts';
import { fields, text } from '../json-lines.ts';
import { readJsonFile, readPlainFile } from '../login-files.ts';

const AUTH = 'auth.json';
const LOCK = 'auth.lock';
const SHARED = 'login';

/** The profile's `.codex`, where the Python tool's runs keep everything. */
export function codexDirectory({ loginDirectory }: Setup): string {
  return join(loginDirectory, '.codex');
}

export function savedTokens(setup: Setup): string[] {
  const usual = join(codexDirectory(setup), AUTH);
  // Logging out removes only the link.
  const entry = lstatSync(usual, { throwIfNoEntry: false });
  const auth = readJsonFile(entry?.isSymbolicLink() ? sharedFile(setup) : usual);
  const { access_token, refresh_token, id_token } = fields(auth.tokens);
  return [auth.OPENAI_API_KEY, access_token, refresh_token, id_token].map(text).filter(Boolean);
}

export function lendLogin(setup: Setup, home: Home, sandbox: Sandbox): Mount {
  const mount = { source: join(codexDirectory(setup), SHARED), target: '/vp/login', writable: true };
  mkdirSync(mount.source, { recursive: true, mode: 0o700 });
  const usual = join(codexDirectory(setup), AUTH);
  const entry = lstatSync(usual, { throwIfNoEntry: false });
  if (entry?.isFile()) renameSync(usual, sharedFile(setup));
  if (!entry?.isSymbolicLink()) symlinkSync(join(SHARED, AUTH), usual);
  for (const name of [AUTH, LOCK]) symlinkSync(join(sandbox.pathOf(mount), name), join(home.directory, name));
  return mount;
}

/** Follows a person's logout, or a new login after it: both replace the run's link, and leave the real file alone. */
export function keepLogin(setup: Setup, home: Home): void {
  const own = join(home.directory, AUTH);
  if (lstatSync(own, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  const login = readPlainFile(own);
  rmSync(sharedFile(setup), { force: true, recursive: true });
  if (login) writeFileSync(sharedFile(setup), login, { mode: 0o600, flag: 'wx' });
}

function sharedFile(setup: Setup): string {
  return join(codexDirectory(setup), SHARED, AUTH);
}
