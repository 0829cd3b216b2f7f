// What waits for a person, as the store, the API and the page all know it.

export const REQUEST_KINDS = ['question', 'permission', 'notice'] as const;

/** `waiting` holds a run up. `parked` is a question whose run was ended, and which an answer resumes. */
export const OPEN_STATUSES = ['waiting', 'parked', 'unread'] as const;

export const LASTINGS = ['once', 'run', 'always'] as const;

export const MOST_LISTED = 500;

export const REQUEST_LIMITS = { text: 10_000, detail: 20_000, choices: 20, choice: 200, tool: 200, answer: 20_000 };

export type RequestStatus =
  (typeof OPEN_STATUSES)[number] | 'answered' | 'allowed' | 'denied' | 'dismissed' | 'expired' | 'withdrawn';

export interface InboxRequest {
  /** For a card's question that no request is known for, the card's key. */
  id: string;
  kind: (typeof REQUEST_KINDS)[number];
  status: RequestStatus;
  /** The project's key. */
  project: string;
  /** The question, the notice, or all that the tool would be given. */
  text: string;
  choices: string[];
  tool?: string;
  taskKey?: string;
  runId?: string;
  /** The machine that asked, when it is another. */
  machine?: string;
  createdAt: string;
  /** When its run stops waiting. */
  expiresAt?: string;
  /** When another machine's run counts as dead, unless it is heard from. */
  aliveUntil?: string;
  /** The answer, or the reason for a denial. */
  answer?: string;
  lasting?: (typeof LASTINGS)[number];
  /** What else a permission covers, with `*` as a wildcard. */
  pattern?: string;
  closedBy?: string;
}

export type Decision =
  | { status: 'answered'; answer: string }
  | { status: 'allowed'; lasting: NonNullable<InboxRequest['lasting']>; pattern?: string }
  | { status: 'denied'; answer?: string }
  | { status: 'dismissed' };

/** A standing permission in one project. */
export interface PermissionRule {
  id: string;
  project: string;
  tool: string;
  pattern: string;
  /** Otherwise a `*` in the pattern is only itself. */
  wildcard: boolean;
  createdBy: string;
  createdAt: string;
}

/** The first of what is open, most urgent first, and how many there are in all. */
export interface Listing {
  items: InboxRequest[];
  total: number;
}

export function isOpen({ status }: Pick<InboxRequest, 'status'>): boolean {
  return (OPEN_STATUSES as readonly string[]).includes(status);
}

/** A card's question leaves only with its card's block, and a waiting run needs a reply. */
export function isDismissible({ status, taskKey }: InboxRequest): boolean {
  return status === 'unread' || (status === 'parked' && !taskKey);
}

/** What holds a run up comes first, then what holds work up, each oldest first; then notices, newest first. */
export function byUrgency(a: InboxRequest, b: InboxRequest): number {
  const rank = ({ status }: InboxRequest): number => (OPEN_STATUSES as readonly string[]).indexOf(status);
  return rank(a) - rank(b) || a.createdAt.localeCompare(b.createdAt) * (a.kind === 'notice' ? -1 : 1);
}
