import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { BoardError, type BoardErrorKind } from '../board/board.ts';

const STATUSES = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  unavailable: 503,
} as const satisfies Record<BoardErrorKind, number>;

/** A refusal that is about HTTP rather than about the board. */
export class Refusal extends Error {
  readonly status: ContentfulStatusCode;
  readonly details: object | undefined;

  constructor(status: ContentfulStatusCode, message: string, details?: object) {
    super(message);
    this.status = status;
    this.details = details;
  }
}

/** Undefined for an error that is the server's own fault. */
export function asRefusal(error: unknown): Refusal | undefined {
  if (error instanceof BoardError) return new Refusal(STATUSES[error.kind], error.message);
  return error instanceof Refusal ? error : undefined;
}
