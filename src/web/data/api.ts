import type { Card, Task } from '../../board/records.ts';
import { keyHeader } from './session-key.ts';

export type BoardCard = Card & { taskNumber: number; repositoryRemoteUrl?: string };
export type BoardTask = Task & { updatedAt: string };

/** Fires `signed-out` when the board no longer knows this browser. */
export const session = new EventTarget();

export class ApiError extends Error {
  /** 0 when no answer came. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export async function api<Reply>(method: string, path: string, body?: object): Promise<Reply> {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: { ...keyHeader(), ...(body && { 'content-type': 'application/json' }) },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  }).catch(() => {
    throw new ApiError(0, 'The board did not answer. Check that vp board serve is running, and try again.');
  });
  if (response.ok) return response.json();
  if (response.status === 401) session.dispatchEvent(new Event('signed-out'));
  const { error = `The board answered with status ${response.status}.`, details } = await response
    .json()
    .catch(() => ({}));
  const fields = Object.entries(details?.fieldErrors ?? {}).map(([name, problems]) => `${name}: ${problems}`);
  throw new ApiError(response.status, [error, ...fields].join('. '));
}

/** Refused if the card is no longer as the person saw it. */
export function writeCard(card: Card, method: string, action: string, body?: object): Promise<unknown> {
  return api(method, `board/${card.ideaId}${action}`, { ...body, expectedUpdatedAt: card.updatedAt });
}

export function isMissing(error: unknown): boolean {
  return error instanceof ApiError && error.status === 404;
}
