// A scratch machine with an allowed repository, a board, and an agent that runs a shell script.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { constants, openSync, readFileSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { beforeEach, onTestFinished } from 'vitest';
import { startHttpBoard } from './http-board.js';
import { sandboxed } from './sandboxes.js';

let context;
beforeEach((current) => {
  context = current;
});

/** A script that makes one commit. */
export const COMMIT = 'echo "$VP_TASK_KEY" >> work.txt && git add -A && git commit -qm "Work on $VP_TASK_KEY"';

/**
 * `script` is what the agent `mine` runs, with the prompt on stdin. In it and in verify commands, `$SHARED` is a
 * writable folder that the test sees as `shared`. `remote` is true, or options for the HTTP board; without it the
 * board is the embedded one. The project is VP. `kind`, `ordinaryUser` and `env` are as for `sandboxed`.
 */
export async function workshop({ script = COMMIT, files, config, remote, initArgs, ...on } = {}) {
  const machine = await sandboxed(context, on.kind ?? 'bubblewrap', on);
  const repo = machine.repository('app', files, initArgs);
  const shared = join(machine.root, 'shared');
  machine.write('shared/starts', '');
  const board = remote && (await startHttpBoard(remote === true ? {} : remote));
  if (board) onTestFinished(board.close);

  function configure(more = {}) {
    const mine = {
      command: ['sh', join(machine.root, 'agent/agent.sh')],
      mounts: [`${join(machine.root, 'agent')}:ro`, `${shared}:rw`],
      image: machine.image,
      ...more.agents?.mine,
      env: { SHARED: shared, ...more.agents?.mine?.env },
    };
    const address = board && { board: { url: board.url, token: board.token } };
    machine.configure({ ...address, ...more, agents: { ...more.agents, mine } });
  }

  const setScript = (text) => machine.write('agent/agent.sh', `echo "$VP_TASK_KEY" >> "$SHARED/starts"\n${text}\n`);
  const inRepo = (options) => ({ cwd: repo, ...options });
  const workArgs = (args) => ['board', 'work', 'VP', ...(args.includes('--agent') ? [] : ['--agent', 'mine']), ...args];

  /** Plans a card, and returns its key. */
  async function plan(title = 'A task', ...args) {
    if (board && args.length === 0) return board.plan({ title, repositoryLocalPath: repo }).key;
    return (await machine.json(['board', 'add', title, '--project', 'VP', '--repo', repo, ...args], inRepo())).key;
  }

  /** `{ card, history, reports }`, the last two newest first. */
  async function show(key = 'VP-1') {
    if (board) return { card: board.card(key), history: board.history(key), reports: board.runs(key) };
    return machine.json(['board', 'show', key], inRepo());
  }

  /** The keys of the cards that `mine` was started for, in order. */
  function starts() {
    return readFileSync(join(shared, 'starts'), 'utf8').split('\n').filter(Boolean);
  }

  function fifo(name) {
    const path = join(shared, name);
    execFileSync('mkfifo', ['-m', '666', path]);
    return path;
  }

  /**
   * A place where a script waits for the test. The script runs `gate.wait`; the test awaits `reached()` and calls
   * `open()`, once for each passage.
   */
  function gate(name = 'gate') {
    const arrivals = pipeFrom(fifo(`${name}.arrivals`), constants.O_RDWR);
    const passes = pipeFrom(fifo(`${name}.passes`), constants.O_RDWR, false);
    let [arrived, awaited] = [0, 0];
    arrivals.on('data', (bytes) => {
      arrived += bytes.length;
    });
    return {
      wait: `{ echo > "$SHARED/${name}.arrivals"; read _ < "$SHARED/${name}.passes"; }`,
      async reached() {
        const wanted = ++awaited;
        while (arrived < wanted) await once(arrivals, 'data');
      },
      open: () => writeSync(passes.descriptor, '\n'),
    };
  }

  /** A script runs `lifeline.hold`. `dead` then resolves once it, and all that it started after that, has died. */
  function lifeline(name = 'lifeline') {
    const pipe = pipeFrom(fifo(name), constants.O_RDONLY).resume();
    const line = { hold: `exec 8<> "$SHARED/${name}"`, isDead: false };
    line.dead = once(pipe, 'end').then(() => {
      line.isDead = true;
    });
    return line;
  }

  configure(config);
  setScript(script);
  machine.write(join(machine.configDir, 'allowed_dirs.json'), JSON.stringify([repo]));
  return {
    ...machine,
    ...{ repo, shared, board, configure, setScript, plan, show, starts, gate, lifeline },
    worktrees: `${repo}-worktrees`,
    read: (name) => readFileSync(join(shared, name), 'utf8'),
    /** Git in the user's checkout. */
    g: (...args) => machine.git(repo, ...args),
    cli: (args, options) => machine.ok(args, inRepo(options)),
    work: (args = [], options) => machine.vp(workArgs(args), inRepo(options)),
    startWork: (args = [], options) => machine.start(workArgs(args), inRepo(options)),
  };
}

function pipeFrom(path, mode, readable = true) {
  const descriptor = openSync(path, mode | constants.O_NONBLOCK);
  const pipe = new Socket({ fd: descriptor, readable, writable: false });
  onTestFinished(() => void pipe.destroy());
  return Object.assign(pipe, { descriptor });
}
