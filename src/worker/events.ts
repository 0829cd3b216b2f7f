import type { Usage } from '../agents/agent.ts';
import type { Mode, Worker } from '../board/records.ts';
import type { InboxRequest } from '../board/requests.ts';
import type { Phase } from '../config/config.ts';
import type { LandingEvent } from './landing/landing.ts';
import type { Outcome } from './outcome.ts';

export type Step = NonNullable<Worker['step']>;

/** Where a card stands after an attempt. `lost`: the claim had ended without us. The last three end a review. */
export type Disposition = 'handed-over' | 'given-back' | 'blocked' | 'lost' | 'approved' | 'rejected' | 'unjudged';

/** All that a worker has to say. `task` is a card's key. */
export type WorkerEvent =
  | LandingEvent
  | { type: 'connected'; name: string; board: string; project: string; jobs: number; mode: Mode }
  | { type: 'already-running'; name: string }
  | { type: 'waiting'; profile: string; holder: string }
  | { type: 'claimed'; task: string; title: string; worker: string; resumed: boolean }
  | { type: 'step'; task: string; step: Step }
  | { type: 'worktree'; task: string; branch: string; path: string }
  | { type: 'run-started'; task: string; run: string; kind: Phase; title: string; sandbox: string }
  | { type: 'action'; task: string; text: string }
  /** Any other output of a run. It can come in floods. */
  | { type: 'output'; task: string; text: string }
  | { type: 'notice'; text: string }
  | { type: 'progress'; task: string; text: string }
  /** A request waits for a person. `request` is its id, and `task` is empty for a run that has no card. */
  | ({ type: 'asked'; task: string; request: string; until?: string } & Pick<
      InboxRequest,
      'kind' | 'tool' | 'text' | 'choices'
    >)
  | { type: 'settled'; task: string; request: string; status: InboxRequest['status']; text: string }
  | {
      type: 'ended';
      task: string;
      outcome: Outcome['kind'];
      disposition: Disposition;
      counted: boolean;
      reason: string;
      branch: string;
      commits: number;
      durationSeconds: number;
      title: string;
      agent: string;
      usage?: Usage;
    }
  | { type: 'idle'; reason: string }
  /** `known`: an earlier worker stored this pause, and reported it then. */
  | { type: 'paused'; reason: string; until?: string; known: boolean }
  | { type: 'signed-off'; reason: string };

export function askedEvent({ id, taskKey = '', kind, tool, text, choices, expiresAt }: InboxRequest): WorkerEvent {
  return { type: 'asked', task: taskKey, request: id, kind, tool, text, choices, until: expiresAt };
}
