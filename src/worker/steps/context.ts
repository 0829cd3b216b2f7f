import type { Claim } from '../../board/board.ts';
import { countAhead } from '../../git/refs.ts';
import { count } from '../../text/plain.ts';
import { type Scrub, scrubber } from '../../text/redact.ts';
import type { SaveMode } from '../../workspaces/save-script.ts';
import type { Worktree } from '../../workspaces/worktree.ts';
import type { Backstory } from '../backstory.ts';
import type { Contact } from '../contact/contact.ts';
import type { Step } from '../events.ts';
import type { Entry, Facts } from '../journal.ts';
import type { Outcome } from '../outcome.ts';
import type { Shift, Site, WorkOptions } from '../shift.ts';

/** A card in its worktree. It needs no board and no claim, so that a person's commands can use the steps too. */
export interface Workbench {
  shift: Pick<Shift, 'config' | 'store' | 'owner' | 'emit'> & { options: Pick<WorkOptions, 'idleTimeoutMs'> };
  site: Site;
  worktree: Worktree;
  /** The key is empty for work that belongs to no card. */
  entry: { task: Pick<Entry['task'], 'key' | 'title'>; branch: string };
  facts: Facts;
}

/** The same, for work that runs something. The signal's reason is the Outcome of the interruption. */
export interface Bench extends Workbench {
  signal: AbortSignal;
}

/** As much of that as a command in a throw-away checkout needs. */
export type Rig = Omit<Bench, 'worktree' | 'facts'> & { worktree: Pick<Worktree, 'base' | 'path'> };

/** What each step of an attempt is given. */
export interface Attempt extends Bench {
  shift: Shift;
  entry: Entry;
  claim: Claim;
  backstory: Backstory;
  contact: Contact;
  onStep(step: Step): void;
}

export function scrubberFor({ shift, site }: Pick<Workbench, 'shift' | 'site'>): Scrub {
  return scrubber([
    shift.config.board.token ?? '',
    shift.config.notify.webhook ?? '',
    ...site.secrets,
    ...site.agent.secrets(),
  ]);
}

/** Saves a dead run's work and brings the facts up to date. Returns an outcome when a person must look. */
export async function save(bench: Workbench, mode: SaveMode, message: string): Promise<Outcome | undefined> {
  const { worktree, facts } = bench;
  const who = worktree.pendingRun?.purpose === 'verify' ? 'The verify command' : 'The agent';
  const scrub = scrubberFor(bench);
  const saved = await worktree.save(mode, message);
  const notes = saved.notes.map(scrub);
  facts.notes.push(...notes);
  await noteCommits(bench);
  if (saved.troubles.length === 0) return undefined;
  const where = notes.length > 0 ? notes.join('\n') : `Its work is on ${bench.entry.branch}.`;
  return {
    kind: 'needs-look',
    reason: `${who} ${scrub(saved.troubles.join('; '))}. Have a look in ${worktree.path}.\n${where}`,
  };
}

export async function noteCommits(bench: Workbench): Promise<void> {
  const { worktree, facts } = bench;
  if (facts.tip === worktree.tip) return;
  const scrub = scrubberFor(bench);
  const { commits, behind, empty } = await worktree.divergence();
  facts.commits = commits.map(({ sha, subject }) => ({ sha, subject: scrub(subject) }));
  const { repository, base } = bench.site.worktrees.settings;
  const lag = behind ? await countAhead(repository, worktree.base, worktree.tip) : 0;
  facts.shape = [
    lag > 0 && `The branch is ${count(lag, 'commit')} behind ${base.name}.`,
    empty && 'Taken together, its commits change no file.',
  ].filter((note) => note !== false);
  facts.tip = worktree.tip;
}

/** The outcome of an attempt that passed every step. */
export function conclude({ site, facts }: Workbench): Outcome {
  if (!site.verify) facts.notes.push('This work is not verified: no verify command is set.');
  return {
    kind: 'done',
    reason: `${count(facts.commits.length, 'commit')}, ${site.verify ? 'verified' : 'not verified'}`,
  };
}
