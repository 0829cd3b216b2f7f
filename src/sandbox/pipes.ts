import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Pipe {
  read: number;
  write: number;
}

const BATCH = 24;
const spare: Pipe[] = [];

/** A real pipe. Node gives its children sockets, on which `echo > /dev/stderr` fails on Linux. */
export function takePipe(): Pipe {
  if (spare.length === 0) makePipes();
  return spare.pop() as Pipe;
}

function makePipes(): void {
  const folder = mkdtempSync(join(tmpdir(), 'vp-pipes-'));
  try {
    const paths = Array.from({ length: BATCH }, (_, index) => join(folder, String(index)));
    execFileSync('/bin/sh', ['-c', 'command -p mkfifo "$@"', 'sh', ...paths], { stdio: 'pipe' });
    for (const path of paths) {
      spare.push({
        read: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
        write: openSync(path, constants.O_WRONLY),
      });
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
