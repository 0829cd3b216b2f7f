import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import type { Phase } from '../config/config.ts';
import { granted } from '../config/grants.ts';
import { UserError } from '../errors.ts';
import type { Exit } from '../sandbox/sandbox.ts';
import { noFacts } from '../worker/journal.ts';
import { type Bench, scrubberFor } from '../worker/steps/context.ts';
import { furnish } from '../worker/steps/furnish.ts';
import { describeFailure } from '../worker/steps/run.ts';
import { salvage } from '../worker/steps/salvage.ts';
import { findRegistered } from '../workspaces/registry.ts';
import { type Errand, errorOf, rigOnBase, withWorkplace } from './errand.ts';
import type { CardPlace } from './shell-card.ts';

export interface ShellErrand extends Errand {
  /** Empty for an interactive shell. */
  command: string[];
  /** Called as the command takes the terminal over. */
  onOpen(where: string): void;
}

const SHELL = ['sh', '-c', 'command -v bash >/dev/null && exec bash || exec sh'];

/** A shell in a throw-away checkout of the base. */
export function shellOnBase(errand: ShellErrand, root: string): Promise<Exit> {
  return withWorkplace(errand, root, async (workplace) => {
    const site = await workplace.sites.open(root, errand.signal);
    const rig = await rigOnBase(errand, workplace, site);
    return site.worktrees.withScratch(rig.worktree.base, site.sandbox, async (worktree) => {
      const bench = { ...rig, worktree, facts: noFacts() };
      // Whoever comes to mend setup needs what setup is given.
      const phase = (await prepare(bench)) ? 'verify' : 'setup';
      const where = `a throw-away checkout of ${site.worktrees.settings.base.name}. Nothing here is saved`;
      return open(errand, bench, { purpose: 'verify', phase, where });
    });
  });
}

/** A shell in a card's worktree. What is committed or left there goes to the card's branch. */
export function shellOnCard(errand: ShellErrand, { task, card, repository, branch }: CardPlace): Promise<Exit> {
  const say = (text: string): void => errand.emit({ type: 'notice', text });
  const kept = findRegistered(repository, branch);
  const flags = { ...errand.flags, worktreeDir: kept ? dirname(kept.path) : errand.flags.worktreeDir };
  return withWorkplace({ ...errand, flags }, repository.root, async (workplace) => {
    const site = await workplace.sites.open(repository.root, errand.signal);
    const { worktree, close } = await site.worktrees.open(branch, {
      sandbox: site.sandbox,
      asItIs: true,
      signal: errand.signal,
      onWait() {
        throw new UserError(
          `The worktree of ${task.key} is in use. Wait for that to end, or run: vp board cancel ${task.key}`,
        );
      },
    });
    let remove = !kept;
    try {
      const bench = { ...workplace, site, worktree, entry: { task, branch }, facts: noFacts(), signal: errand.signal };
      const earlier = await salvage(bench);
      if (earlier) say(earlier.reason);
      await prepare(bench);
      const before = worktree.tip;
      const where = `the worktree of ${task.key}. What you commit or leave is saved to ${branch}`;
      const exit = await open(errand, bench, { purpose: 'agent', phase: 'verify', where });
      const { tip, troubles, notes } = await worktree.save('all', 'Save the changes made in vp shell');
      if (troubles.length > 0) say(`The shell ${troubles.join('; ')}. Have a look in ${worktree.path}.`);
      notes.forEach(say);
      remove &&= troubles.length === 0;
      const unverified =
        card?.column === 'review' ? ` That is not the commit that ${task.key} was handed over with.` : '';
      if (tip !== before) say(`${branch} is now at ${tip.slice(0, 10)}.${unverified}`);
      return exit;
    } finally {
      await close(remove);
    }
  });
}

/** False when setup failed, which does not keep a person out. */
async function prepare(bench: Bench): Promise<boolean> {
  const { shift, site, worktree, signal } = bench;
  const failed = await furnish(bench, worktree, site.sandbox);
  signal.throwIfAborted();
  if (failed?.cutShort) throw errorOf(failed.cutShort);
  if (!failed) return true;
  const what = describeFailure('setup', scrubberFor(bench)(site.setup ?? ''), failed);
  shift.emit({ type: 'notice', text: `${what}\nThe shell opens without its result.` });
  return false;
}

async function open(
  { command, onOpen }: ShellErrand,
  { shift, site, worktree, entry }: Bench,
  { purpose, phase, where }: { purpose: 'agent' | 'verify'; phase: Phase; where: string },
): Promise<Exit> {
  const { sandbox, agent } = site;
  const grant = granted(site.config.grants, phase);
  const place = await worktree.fence(purpose);
  const id = randomUUID();
  onOpen(`This is ${sandbox.description}, in ${where}.`);
  return sandbox.interact({
    ...place,
    id,
    owner: shift.owner.id,
    command: command.length > 0 ? command : SHELL,
    env: { ...grant.env, ...agent.shared.env, VP_RUN_ID: id, ...(entry.task.key && { VP_TASK_KEY: entry.task.key }) },
    mounts: [...grant.mounts, ...agent.shared.mounts, ...place.mounts],
  });
}
