// What the tests of faults add to a workshop.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { realAgent } from './real-agents.js';
import { COMMIT, workshop } from './workshop.js';

export const FOREVER = Number.POSITIVE_INFINITY;

/** A workshop whose workers are named `night`, and find the programs that `program` writes first on their PATH. */
export async function nightShop(options) {
  const shop = await workshop(options);
  const program = (name, script) =>
    shop.write(`programs/${name}`, `#!/bin/sh\nSHARED=${shop.shared}\n${script}\n`, 0o755);
  shop.write('programs/.keep', '');
  shop.env.PATH = `${join(shop.root, 'programs')}:${shop.env.PATH}`;
  const named = (args = []) => (args.includes('--name') ? args : ['--name', 'night', ...args]);

  /** Makes the worker's first git command that matches this shell pattern wait at the returned gate. */
  function gateGit(pattern) {
    const gate = shop.gate('git');
    const wait = `mkdir "$SHARED/git-waited" 2>/dev/null && ${gate.wait}`;
    program('git', `case "$*" in ${pattern}) ${wait} ;; esac\nPATH=\${PATH#*/programs:} exec git "$@"`);
    return gate;
  }

  /** A card's story, oldest first. */
  async function story(key) {
    const { card, history, reports } = await shop.show(key);
    const kinds = history.map(({ kind }) => kind).reverse();
    return {
      column: card.column,
      attempts: card.attempts,
      history: kinds.slice(kinds.includes('claimed') ? kinds.indexOf('claimed') : kinds.length),
      reports: reports.map(({ outcome }) => outcome).reverse(),
    };
  }

  /** Sets the real program up, with `$SHARED`. */
  async function real(name, script) {
    const settings = { env: { SHARED: shop.shared }, mounts: [`${shop.shared}:rw`] };
    const agent = await realAgent(shop, name, { script, settings });
    shop.configure(agent.config);
    Object.assign(shop.env, agent.env);
    return agent;
  }

  return {
    ...shop,
    ...{ program, gateGit, story, real },
    work: (args, more) => shop.work(named(args), more),
    startWork: (args, more) => shop.startWork(named(args), more),
    planMany: (count) => Array.from({ length: count }, () => shop.board.plan({ repositoryLocalPath: shop.repo }).key),
    /** The command lines that name a file of this machine. */
    processes: () => processes().flatMap(({ command }) => (command.includes(shop.root) ? command : [])),
  };
}

/** A worker whose agent has made a commit, written a draft, and now waits at a gate. A later start just commits. */
export async function midRun({ args, launch, ...options } = {}) {
  const shop = await nightShop(options);
  const [gate, line] = [shop.gate(), shop.lifeline()];
  const first = `${line.hold}; git commit -qm Early --allow-empty; echo draft > draft.txt; ${gate.wait}`;
  shop.setScript(`if mkdir "$SHARED/first" 2>/dev/null; then ${first}; fi; ${COMMIT}`);
  await shop.plan();
  const worker = shop.startWork(args, launch?.(shop));
  await gate.reached();
  return { shop, gate, line, worker };
}

export function kill({ child, done }) {
  child.kill('SIGKILL');
  return done;
}

/** The story of a card that one claim took to Review. */
export const ONE_CLAIM = { column: 'review', attempts: 0, history: ['claimed', 'handed_over'], reports: ['done'] };

export function processes() {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const parent = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
      return { pid: Number(pid), parent, command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') };
    } catch {
      return [];
    }
  });
}
