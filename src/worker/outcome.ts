import type { Release } from '../board/board.ts';
import type { Report, Verdict } from '../board/records.ts';

/** How an attempt ended. The reason is a sentence for the card. */
export interface Outcome {
  kind: keyof typeof RULES;
  reason: string;
  /** What tells this failure from another of its kind, when the reason alone does not. */
  evidence?: string;
  /** When a usage limit lifts, in epoch milliseconds. */
  resetsAt?: number;
}

export interface Rule {
  /** `fail` counts an attempt, or blocks under `--on-fail blocked`. `none`: the claim is not ours to end. */
  action: 'hand-over' | 'approve' | 'send-back' | 'fail' | 'block' | 'ask' | 'release' | 'none';
  report: Report['outcome'];
  /** The next attempt carries on from this one: it resumes the session, or skips an agent that had finished. */
  resumes?: true;
  /** The same failure on other cards points at the machine. */
  mayRepeat?: true;
  /** The card waits behind the others. */
  yields?: true;
  /** This worker leaves the card alone until somebody changes it. */
  shunned?: true;
  /** Who has to wait: every worker on the login, or this one. */
  pauses?: 'login' | 'worker';
  /** The worker cannot go on, and exits with an error. */
  fatal?: true;
}

type ByAction<Value> = Partial<Record<Rule['action'], Value>>;

export const RULES = {
  done: { action: 'hand-over', report: 'done' },
  approved: { action: 'approve', report: 'done' },
  rework: { action: 'send-back', report: 'done' },
  'red-on-base': { action: 'send-back', report: 'done', mayRepeat: true },

  'agent-failed': { action: 'fail', report: 'failed', mayRepeat: true, yields: true },
  'no-commits': { action: 'fail', report: 'failed', mayRepeat: true, yields: true },
  'verify-failed': { action: 'fail', report: 'failed', mayRepeat: true, yields: true },
  'timed-out': { action: 'fail', report: 'timed_out', mayRepeat: true, yields: true },

  'needs-look': { action: 'block', report: 'failed' },
  refused: { action: 'block', report: 'failed' },
  'no-workspace': { action: 'block', report: 'failed', mayRepeat: true },

  'needs-input': { action: 'ask', report: 'needs_input', resumes: true },
  'over-budget': { action: 'block', report: 'failed', resumes: true },

  repeat: { action: 'release', report: 'failed', resumes: true, yields: true },
  epidemic: { action: 'release', report: 'failed', resumes: true, yields: true, pauses: 'worker' },
  'machine-fault': { action: 'release', report: 'failed', resumes: true, yields: true, pauses: 'worker' },
  'login-fault': { action: 'release', report: 'failed', resumes: true, pauses: 'login' },
  'usage-limit': { action: 'release', report: 'usage_limit', resumes: true, pauses: 'login' },

  stopped: { action: 'release', report: 'cancelled', resumes: true },
  'worker-budget': { action: 'release', report: 'cancelled', resumes: true },
  'lease-out': { action: 'release', report: 'cancelled', resumes: true },
  interrupted: { action: 'release', report: 'cancelled', resumes: true },
  superseded: { action: 'none', report: 'cancelled', resumes: true },
  'run-cancelled': { action: 'release', report: 'cancelled', yields: true, shunned: true },
  cancelled: { action: 'none', report: 'cancelled', yields: true, shunned: true },

  crashed: { action: 'release', report: 'failed', resumes: true, yields: true, fatal: true },
  'locked-out': { action: 'release', report: 'cancelled', resumes: true, fatal: true },
  disowned: { action: 'none', report: 'cancelled', resumes: true, fatal: true },
  unstoppable: { action: 'none', report: 'failed', fatal: true },
} as const satisfies Record<string, Rule>;

export function ruleOf({ kind }: Pick<Outcome, 'kind'>): Rule {
  return RULES[kind];
}

/** The `outcome` of the release that an ending calls for, if it calls for one. */
export function releaseOf(outcome: Outcome, onFail: 'planned' | 'blocked'): Release['outcome'] | undefined {
  const releases: ByAction<Release['outcome']> = {
    fail: onFail === 'planned' ? 'failed' : 'blocked',
    block: 'blocked',
    ask: 'needs_input',
    release: 'released',
  };
  const { action } = ruleOf(outcome);
  return releases[action];
}

/** The verdict that an ending calls for when the claim is a review, if it calls for one. */
export function verdictOf(outcome: Outcome): Verdict | undefined {
  const verdicts: ByAction<Verdict> = {
    approve: 'approve',
    'send-back': 'rework',
    ask: 'needs_input',
    fail: 'failed',
    block: 'failed',
    release: 'released',
  };
  return verdicts[ruleOf(outcome).action];
}
