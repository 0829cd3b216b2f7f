import { readdirSync, readFileSync } from 'node:fs';
import { send } from '../child.ts';

/**
 * A bwrap that dies just after its fork leaves the child waiting for ever for the word to start. This kills those
 * that were to mount something from `directory`. Such a child is still in its parent's session, which has no leader.
 */
export function killStranded(directory: string): void {
  for (const pid of readdirSync('/proc')) {
    const session = /^\d+ \(bwrap\) \S+ \d+ \d+ (\d+)/.exec(read(pid, 'stat'))?.[1];
    if (!session || session === pid || read(session, 'cmdline') !== '') continue;
    if (read(pid, 'cmdline').includes(`\0${directory}/`)) send(Number(pid), 'SIGKILL');
  }
}

function read(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}
