import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import type { Repository } from './checkout.ts';
import { git } from './git.ts';

export interface Pack {
  objects: number;
  read(): Readable;
}

// Git's own rule for fetches: a pack for every small change would slow the repository down.
const UNPACK_BELOW = 100;
// Git takes a pack to exist once its index does.
const PACK_ORDER = ['.keep', '.pack', '.rev', '.idx'];

/**
 * Checks an untrusted pack in a quarantine, and adds its objects only if all of `tips` are sound and complete
 * down to `known`. `anchor` then points refs at them, while they are still safe from a concurrent `git gc`.
 */
export async function importPack<Result>(
  { gitDir, commonDir }: Repository,
  { pack, tips, known }: { pack: Pack; tips: string[]; known: string },
  anchor: () => Promise<Result>,
): Promise<Result> {
  const objects = join(commonDir, 'objects');
  // `git gc` clears stale folders of this name.
  const quarantine = mkdtempSync(join(objects, 'tmp_objdir-vp-'));
  let keeps: string[] = [];
  try {
    mkdirSync(join(quarantine, 'pack'));
    mkdirSync(join(quarantine, 'info'));
    writeFileSync(join(quarantine, 'info/alternates'), '..\n');
    const call = { gitDir, env: { GIT_OBJECT_DIRECTORY: quarantine, GIT_NO_REPLACE_OBJECTS: '1' } };
    const unpack = pack.objects < UNPACK_BELOW ? ['unpack-objects', '-q'] : ['index-pack', '--stdin', '--keep'];
    const unpacked = pack.objects > 0 ? git([...unpack, '--strict'], { ...call, input: pack.read() }) : undefined;
    // It starts meanwhile, and waits for its question.
    const question = new PassThrough();
    const complete = git(['rev-list', '--objects', '--quiet', '--stdin'], { ...call, input: question });
    complete.catch(() => {});
    await Promise.resolve(unpacked).finally(() => question.end(`${tips.join('\n')}\n^${known}\n`));
    await complete;
    keeps = migrate(quarantine, objects).filter((path) => path.endsWith('.keep'));
    return await anchor();
  } finally {
    for (const path of [quarantine, ...keeps]) rmSync(path, { recursive: true, force: true });
  }
}

function migrate(quarantine: string, objects: string): string[] {
  const rank = (name: string): number => PACK_ORDER.findIndex((ending) => name.endsWith(ending));
  const moved: string[] = [];
  for (const folder of readdirSync(quarantine).filter((name) => name !== 'info')) {
    mkdirSync(join(objects, folder), { recursive: true });
    for (const name of readdirSync(join(quarantine, folder)).sort((a, b) => rank(a) - rank(b))) {
      const target = join(objects, folder, name);
      if (existsSync(target)) continue;
      renameSync(join(quarantine, folder, name), target);
      moved.push(target);
    }
  }
  return moved;
}
