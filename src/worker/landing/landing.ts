import { UserError } from '../../errors.ts';
import { requireMovable, type Target } from '../../git/advance.ts';
import { readSettings } from '../../git/settings.ts';
import type { Entry } from '../journal.ts';
import type { Outcome } from '../outcome.ts';
import type { Patience } from '../patience.ts';
import type { Shift, Site } from '../shift.ts';
import type { Rig } from '../steps/context.ts';

/** One card on its way from Review to its base. */
export interface Landing {
  shift: Rig['shift'] & Pick<Shift, 'board'>;
  site: Site;
  task: Entry['task'];
  /** No person has looked at the work. */
  unattended: boolean;
  keepWorktree?: boolean;
  /** The tip that a person was shown. */
  seen?: string;
  /** Why verify cannot run as it did for the hand-over, if so. */
  cannotVerify?: string;
  patience: Patience;
  /** Its reason is the Outcome of the interruption. */
  signal: AbortSignal;
}

export type LandingEvent =
  | { type: 'pushed'; task: string; branch: string; remote: string; commit: string }
  | { type: 'pull-request'; task: string; url: string; number: number; created: boolean }
  | { type: 'landing'; task: string; base: string }
  | {
      type: 'landed';
      task: string;
      branch: string;
      base: string;
      commit: string;
      how: 'verified' | 'not verified' | 'already there';
      /** Why the branch was not deleted. */
      kept?: string;
    }
  | { type: 'sent-back'; task: string; reason: string }
  /** The card stays where it is. */
  | { type: 'not-landed'; task: string; reason: string };

/** Trying again will not help: the card needs a person. */
export class Refusal extends UserError {}

export const SETTINGS_FOLDER = '.vibepod';

/** Rejects unless cards could land at this site with nobody watching. */
export async function requireLandable(site: Site): Promise<void> {
  await requireMovable(await targetOf(site, true));
  if (site.verify) return;
  throw new UserError('--land needs a verify command, as nobody else checks the work. Give one with --verify.');
}

export async function targetOf({ worktrees }: Site, unattended: boolean): Promise<Target> {
  const { repository, base } = worktrees.settings;
  const { ref, name } = base;
  if (!ref?.startsWith('refs/heads/')) {
    throw new UserError(`Work can land only on a local branch, and ${name} is not one. Name one with --base.`);
  }
  return { repository, ref, name, settings: await readSettings(repository), mayBeCheckedOut: !unattended };
}

export function interruption({ kind, reason }: Outcome): UserError {
  return kind === 'timed-out' || kind === 'run-cancelled' ? new Refusal(reason) : new UserError(reason);
}
