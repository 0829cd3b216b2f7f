import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { hostPath } from '../config/host-path.ts';
import { UserError } from '../errors.ts';
import { acquireLock } from '../store/lock.ts';
import { Provided, type Provision } from './provided.ts';
import { removeTree } from './remove-tree.ts';

/** What a setup command left in its workspace and in its home. */
export interface SetupResult {
  files: Provision;
  home: Provision;
}

export interface Capture {
  /** An empty folder to be the command's home. */
  home: string;
  /** Keeps the new entries of the workspace, and the home, less every file that holds a secret. Returns those. */
  keep(workspace: string, entries: string[], secrets: string[]): Promise<string[]>;
}

const MOST_KEPT = 8;
const IN_USE_MS = 3_600_000;

/** The cached result for a key. On a miss `make` runs, in one process only; its failure is returned and not cached. */
export async function cachedSetup<Failure>(
  { stateDirectory, key, signal }: { stateDirectory: string; key: string; signal: AbortSignal },
  make: (capture: Capture) => Promise<Failure | undefined>,
): Promise<{ result: SetupResult } | { failure: Failure }> {
  const folder = join(stateDirectory, 'setups', key);
  if (!existsSync(folder)) {
    const lock = await acquireLock(join(stateDirectory, 'locks'), `setup-${key}`, { signal });
    const failure = await (existsSync(folder) ? Promise.resolve(undefined) : capture(folder, make)).finally(
      lock.release,
    );
    if (failure) return { failure };
    await removeTree(...unusedSetups(stateDirectory).slice(MOST_KEPT));
  }
  utimesSync(folder, new Date(), new Date());
  const [files, home] = [join(folder, 'files'), join(folder, 'home')];
  const { entries } = new Provided(files, join(folder, 'entries'));
  return { result: { files: { key, from: files, entries }, home: { key, from: home, entries: readdirSync(home) } } };
}

/** The cached setups that no card has used lately, most recently used first. */
export function unusedSetups(stateDirectory: string): string[] {
  const folder = join(stateDirectory, 'setups');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => ({
      path: join(folder, name),
      at: statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }))
    .filter(({ at }) => Date.now() - at > IN_USE_MS)
    .sort((a, b) => b.at - a.at)
    .map(({ path }) => path);
}

async function capture<Failure>(
  folder: string,
  make: (capture: Capture) => Promise<Failure | undefined>,
): Promise<Failure | undefined> {
  const draft = `${folder}.new`;
  const [files, home] = [join(draft, 'files'), join(draft, 'home')];
  await removeTree(draft);
  for (const path of [files, home]) mkdirSync(path, { recursive: true });
  try {
    return await make({
      home,
      async keep(workspace, entries, secrets) {
        const kept = new Provided(files, join(draft, 'entries'));
        await kept.place({ key: 'setup', from: workspace, entries });
        const removed = await removeFilesHolding(secrets, [files, home]);
        kept.adopt(
          'setup',
          entries.filter((entry) => lstatSync(join(files, entry), { throwIfNoEntry: false })),
        );
        renameSync(draft, folder);
        return removed.map((path) => path.replace(`${files}/`, '').replace(home, '~'));
      },
    });
  } finally {
    await removeTree(draft);
  }
}

/** Such as the `.npmrc` that the command wrote its token to. The secrets go by stdin, out of any argument list. */
async function removeFilesHolding(secrets: string[], paths: string[]): Promise<string[]> {
  const input = secrets.flatMap(tellingLines).join('\n');
  if (!input) return [];
  const { execa } = await import('execa');
  const grep = await execa('grep', ['-rlF', '--null', '-D', 'skip', '-f', '-', '--', ...paths], {
    input,
    reject: false,
    env: { LC_ALL: 'C', PATH: hostPath() },
  });
  if (grep.exitCode !== 0 && grep.exitCode !== 1) {
    throw new UserError(`Could not check the result of setup for secrets: ${grep.stderr.slice(0, 500)}`);
  }
  const found = grep.stdout.split('\0').filter(Boolean);
  await removeTree(...found);
  return found;
}

/** Grep looks for lines, and a key file has some, such as `{` or `-----END PRIVATE KEY-----`, that any package may. */
function tellingLines(secret: string): string[] {
  const lines = secret.split('\n').map((line) => line.trim());
  const longest = Math.max(...lines.map(({ length }) => length));
  return lines.filter((line) => line.length === longest || /[a-z0-9]{16}/i.test(line));
}
