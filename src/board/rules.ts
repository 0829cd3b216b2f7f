// Rules of the board API that both the embedded board and the remote board's client apply.
import { BoardError, type ClaimReply, type ClaimRequest } from './board.ts';
import type { Automation, Card, Project } from './records.ts';

/** Failed attempts that block a task, unless a release names another number. */
export const MAX_ATTEMPTS = 3;

/** Captures the issue's number. */
export const ISSUE_LINK = /^https:\/\/github\.com\/[\w.-]+\/[\w.-]+\/issues\/([1-9]\d{0,8})$/;
export const ISSUE_LINK_FIX = 'Use https://github.com/OWNER/REPO/issues/NUMBER.';

export function nothingToClaim({ mode }: ClaimRequest): ClaimReply {
  return { claimed: false, reason: `No ${mode === 'review' ? 'task in review' : 'planned task'} can be claimed` };
}

export function pausedReply(project: Project, { reason }: Automation): ClaimReply {
  return { claimed: false, paused: true, reason: withNote(`Automation of ${project.key} is paused`, reason) };
}

/** Why a claim passes over this card, if it does. A review claim also depends on `reviewerSkipReason`. */
export function skipReason(card: Card, { mode, labels = [], minReadiness = 0 }: ClaimRequest): string | undefined {
  const column = mode === 'review' ? 'review' : 'planned';
  if (card.column !== column) return `it is in ${card.column}, not ${column}`;
  if (card.blockedReason) return `it is blocked (${card.blockedReason})`;
  if (mode === 'review') {
    if (!card.branchName) return 'it has no branch';
  } else {
    if (card.assignee) return `it is assigned to ${card.assignee}`;
    if (card.blockedBy.length > 0) return 'it depends on a task that is not done';
  }
  const missing = labels.find((label) => !card.labels.map(fold).includes(fold(label)));
  if (missing) return `it lacks the label ${missing}`;
  if ((card.readinessScore ?? 0) < minReadiness) return `its readiness is below ${minReadiness}`;
  return undefined;
}

export function notClaimable(key: string, reason: string): BoardError {
  return new BoardError('conflict', `Task ${key} cannot be claimed: ${reason}`);
}

export function inAnotherProject(key: string, project: Project): BoardError {
  return new BoardError('invalid', `Task ${key} is not in project ${project.key}.`);
}

/** The project that an id, a key or a whole title names. */
export function pickProject<Found extends Project>(projects: Found[], reference: string): Found {
  const named = (field: 'id' | 'key' | 'title'): Found[] =>
    projects.filter((project) => fold(project[field]) === fold(reference));
  const [match, other] = (['id', 'key', 'title'] as const).map(named).find((found) => found.length > 0) ?? [];
  if (match && !other) return match;
  if (other) {
    throw new BoardError('invalid', `Several projects are called "${reference}". ${projectChoices(named('title'))}`);
  }
  throw new BoardError('not-found', `There is no project "${reference}". ${projectChoices(projects)}`);
}

export function projectChoices(projects: Project[]): string {
  if (projects.length === 0) return 'The board shows no projects.';
  return `Name one of these by its key: ${projects.map(({ key, title }) => `${key} (${title})`).join(', ')}.`;
}

/** The form in which labels and references are compared. */
export function fold(text: string): string {
  return text.trim().toLowerCase();
}

export function withNote(text: string, note: string | null | undefined): string {
  return note ? `${text}: ${note}` : text;
}
