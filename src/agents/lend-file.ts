import { lstatSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Mount } from '../config/config.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Home } from './home.ts';
import { readJsonFile, replaceJsonFile } from './login-files.ts';

/**
 * Puts the profile's own JSON file at the same place in a run's home, so that a refreshed token is saved at once.
 * An agent that saves by rename would replace a link, but falls back to writing in place when the file is a mount point.
 */
export function lendFile(profile: string, name: string, home: Home, sandbox: Sandbox): Mount[] {
  const [source, own] = [join(profile, name), join(home.directory, name)];
  for (const file of [source, own]) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (!lstatSync(source, { throwIfNoEntry: false })?.isFile()) replaceJsonFile(source, {});
  if (sandbox.kind === 'none') {
    symlinkSync(source, own);
    return [];
  }
  writeFileSync(own, '');
  return [{ source, target: `${home.path}/${name}`, writable: true }];
}

/** Without a sandbox the file is only linked, so what a rename put in the link's place is copied back. */
export function takeFileBack(profile: string, name: string, home: Home): void {
  const saved = readJsonFile(join(home.directory, name));
  if (Object.keys(saved).length > 0) replaceJsonFile(join(profile, name), saved);
}
