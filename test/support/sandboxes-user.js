// An ordinary user for a suite that runs as root. The account exists only in a mount namespace of the suite's own,
// in which this checkout and Node keep their paths but can be reached, even under a home that only root may enter.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const ORDINARY_ID = 47_000;

const PREPARE = `
set -e
add() { { cat /etc/$1; echo "$2"; } >$1; mount --bind $1 /etc/$1; }
add passwd "ordinary:x:${ORDINARY_ID}:${ORDINARY_ID}::/nonexistent:/bin/sh"
add group "ordinary:x:${ORDINARY_ID}:"
for file in subuid subgid; do [ ! -e /etc/$file ] || add $file ordinary:4700000:65536; done
# The arguments are pairs: a closed folder, and a path below it to bring back.
stage() { n=0; while [ $# -gt 0 ]; do n=$((n + 1)); mkdir $n; mount --rbind "$2" $n; shift 2; done; }
cover() { while [ $# -gt 0 ]; do mount -t tmpfs -o mode=755 open "$1"; shift 2; done; }
restore() { n=0; while [ $# -gt 0 ]; do n=$((n + 1)); mkdir -p "$2"; mount --rbind $n "$2"; shift 2; done; }
stage "$@"; cover "$@"; restore "$@"
echo ready
read -r _
`;

/** Returns the user's ids, and `through`: the words to put before a command to run it as them. */
export async function makeUser(folder, onStop) {
  mkdirSync(folder);
  const needed = [fileURLToPath(new URL('../..', import.meta.url)), dirname(dirname(process.execPath))];
  const pairs = needed
    .map((path) => realpathSync(path))
    .flatMap((path) => (closedAbove(path) ? [closedAbove(path), path] : []));
  const holder = spawn('unshare', ['--mount', 'sh', '-c', `umask 022\n${PREPARE}`, 'sh', ...pairs], { cwd: folder });
  const exited = once(holder, 'exit');
  const errors = text(holder.stderr);
  onStop(() => {
    holder.stdin.destroy();
    return exited;
  });
  if (!(await Promise.race([once(holder.stdout, 'data'), exited.then(() => false)]))) throw new Error(await errors);
  const through = [
    'nsenter',
    `--target=${holder.pid}`,
    '--mount',
    `--setuid=${ORDINARY_ID}`,
    `--setgid=${ORDINARY_ID}`,
  ];
  return { uid: ORDINARY_ID, gid: ORDINARY_ID, through };
}

/** The outermost folder above `path` that other users may not enter. */
function closedAbove(path) {
  const parent = dirname(path);
  if (parent === '/') return undefined;
  return closedAbove(parent) ?? (statSync(parent).mode & 0o001 ? undefined : parent);
}
