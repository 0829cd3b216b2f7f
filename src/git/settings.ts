import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from './checkout.ts';
import { git } from './git.ts';

/** The user's git config as it applies to one repository. Section and key names are in lower case. */
export type GitSettings = Map<string, string>;

export async function readSettings({ gitDir }: Repository): Promise<GitSettings> {
  const entries = (await git(['config', '--list', '-z'], { gitDir })).split('\0').filter(Boolean);
  return new Map(
    entries.map((entry) => {
      const [key = '', ...value] = entry.split('\n');
      return [key, value.length > 0 ? value.join('\n') : 'true'];
    }),
  );
}

export function remotesIn(settings: GitSettings): string[] {
  return [...settings.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
}

/** Config for the commits that we make: they are the user's, or vp's where git knows no user. */
export function authorIn(settings: GitSettings): Record<string, string> {
  return { 'user.name': settings.get('user.name') || 'vp', 'user.email': settings.get('user.email') || 'vp@localhost' };
}

/** Config that turns every filter off. An agent's `.gitattributes` could otherwise pick one to run on the host. */
export function withoutFilters(settings: GitSettings): Record<string, string> {
  const filters = [...settings.keys()].flatMap((key) => /^(filter\..+)\.[^.]+$/.exec(key)?.[1] ?? []);
  return Object.fromEntries(
    filters.flatMap((filter) => ['smudge', 'clean', 'process', 'required'].map((key) => [`${filter}.${key}`, ''])),
  );
}

/** The repository's object folder, then those it borrows from. */
export async function objectFolders({ gitDir, commonDir }: Repository): Promise<string[]> {
  const own = join(commonDir, 'objects');
  if (!existsSync(join(own, 'info/alternates'))) return [own];
  const counts = await git(['count-objects', '-v'], { gitDir, config: { 'core.quotePath': 'false' } });
  const borrowed = [...counts.matchAll(/^alternate: (.*)$/gm)].map(([, path = '']) =>
    path.startsWith('"') ? (JSON.parse(path) as string) : path,
  );
  return [own, ...borrowed];
}
