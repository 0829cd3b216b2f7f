// Workers with no checkout, which share a board and a bare remote.
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startHttpBoard } from './http-board.js';
import { sandboxed } from './sandboxes.js';
import { scratch } from './scratch.js';

export async function farMachines(context, files) {
  const hub = scratch();
  const checkout = hub.repository('app', files);
  const remote = join(hub.root, 'app.git');
  hub.git(checkout, 'branch', '-m', 'trunk');
  hub.git(hub.root, 'clone', '-q', '--bare', checkout, remote);
  const board = await startHttpBoard({ revision: 'newer' });
  onTestFinished(board.close);
  const url = `file://${remote}`;

  /** By default its agent adds a line with `name` to work.txt, and then runs `$AFTER`. */
  async function worker(
    name,
    script = `echo ${name} >> work.txt && git add -A && git commit -qm ${name} && eval "$AFTER"`,
  ) {
    const machine = await sandboxed(context, 'bubblewrap');
    const agents = { mine: { command: ['sh', '-c', script] } };
    machine.configure({ board: { url: board.url, token: board.token }, allowedRemotes: [url], agents });
    return { ...machine, work: (...args) => machine.vp(['board', 'work', '--agent', 'mine', '--once', ...args]) };
  }

  return { hub, checkout, remote, url, board, worker, there: (...args) => hub.git(remote, ...args) };
}
