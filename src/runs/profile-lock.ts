import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from '../config/paths.ts';
import { acquireLock, type Lock } from '../store/lock.ts';

/** Runs on one login share its limits, so they take turns. The lock file names the holder. */
export async function acquireProfileLock(
  paths: Paths,
  profile: string,
  { holder, signal, onWait }: { holder: string; signal?: AbortSignal; onWait(holder: string): void },
): Promise<Lock> {
  const folder = join(paths.config, 'locks');
  const name = `board-work-${profile}`;
  const file = join(folder, `${name}.lock`);
  const currentHolder = (): string => readFileSync(file, { encoding: 'utf8', flag: 'a+' }).trim() || 'another worker';
  const lock = await acquireLock(folder, name, { signal, onWait: () => onWait(currentHolder()) });
  const write = (text: string): void => {
    try {
      writeFileSync(file, text);
    } catch {
      // The name is a courtesy, and a full disk is reported where it matters.
    }
  };
  write(`${holder} (pid ${process.pid})\n`);
  let held = true;
  return {
    release() {
      if (held) write('');
      held = false;
      lock.release();
    },
  };
}
