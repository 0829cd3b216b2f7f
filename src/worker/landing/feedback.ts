// What the agent is told when its work does not fit the base any more.

import { count, oneLine } from '../../text/plain.ts';
import { persist } from '../patience.ts';
import { type Landing, type LandingEvent, Refusal } from './landing.ts';
import { amendReceipt, receiptOf } from './receipt.ts';
import { awaitsReview } from './work-of.ts';

export interface Feedback {
  /** One line. */
  reason: string;
  advice: string;
}

const MOST_RETURNS = 3;
const MOST_FILES = 50;

export function conflictFeedback(base: string, onto: string, files: string[]): Feedback {
  const shown = files.slice(0, MOST_FILES).map((file) => oneLine(file));
  const more = files.length > MOST_FILES ? ` and ${files.length - MOST_FILES} more` : '';
  return {
    reason: `The branch conflicts with ${base}${files.length > 0 ? ` in ${shown.join(', ')}${more}` : ''}.`,
    advice: `${catchUp(base, onto)} Resolve the conflicts so that the changes of both sides still work, and commit.`,
  };
}

export function failureFeedback(base: string, onto: string, failure: string, output: string): Feedback {
  const quoted = output.trim() && `\n\nIts output:\n\n${output.trimEnd().replace(/^/gm, '    ')}`;
  return {
    reason: `The work fails together with ${base}. ${failure}`,
    advice: `${catchUp(base, onto)} Then fix the cause, and commit. Do not weaken the check.${quoted}`,
  };
}

export async function sendBack(
  { shift, task, unattended, patience }: Landing,
  { reason, advice }: Feedback,
): Promise<Extract<LandingEvent, { type: 'sent-back' }>> {
  const { board } = shift;
  // A rework resets the board's count of attempts, so only this one ends the circle.
  const returns = receiptOf(shift, task.id).read()?.returns ?? 0;
  if (unattended && returns >= MOST_RETURNS) {
    throw new Refusal(`It went back to the agent ${count(returns, 'time')} and still does not fit. ${reason}`);
  }
  amendReceipt(shift, task.id, { returns: returns + 1 });
  let sent = false;
  await persist(patience, async () => {
    // The last try may have gone through.
    if (sent && !awaitsReview(await board.card(task.id))) return;
    sent = true;
    await board.rework(task.id, `${reason}\n\n${advice}`);
  });
  return { type: 'sent-back', task: task.key, reason };
}

function catchUp(base: string, onto: string): string {
  return `Bring in ${base} as it is now with \`git merge ${onto}\`, or rebase onto that commit.`;
}
