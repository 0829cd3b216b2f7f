import { oneLine } from '../../text/plain.ts';
import { BoardError, type BoardErrorKind } from '../board.ts';

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** Absent when it is not JSON. */
  body?: Record<string, unknown> | null;
}

const KINDS: Record<number, BoardErrorKind> = { 404: 'not-found', 409: 'conflict' };

/** The error for a reply that is not a success. */
export function refusal(url: string, token: string, request: string, { status, headers, body }: Reply): BoardError {
  // A server or proxy may echo the request's headers.
  const quote = (text: unknown): string => oneLine(String(text).replaceAll(token, '[token]'), 500);
  const said = typeof body?.error === 'string' ? quote(body.error + fieldErrors(body.details)) : undefined;
  const answered = `The board at ${url} answered ${status}${said ? ` (${said})` : ''}`;

  if (status < 400) {
    const target = quote(headers.location ?? 'another address').replace(/\?.*/, '');
    const fix = "The token is never sent on, so set the board's URL to its final address.";
    return new BoardError('invalid', `The board at ${url} redirects to ${target}. ${fix}`);
  }
  if (status === 401) {
    const fix = 'Create a token on the board, and set VP_BOARD_TOKEN or board.token in the config to it.';
    return new BoardError('unauthorized', `The board at ${url} does not accept the token. ${fix}`);
  }
  if (status === 403) {
    return new BoardError('forbidden', `${answered}. Use a token that covers this project and may write to it.`);
  }
  if (status === 408 || status === 429 || status >= 500) {
    return new BoardError('unavailable', `${answered}. Try again later.`, retryAfterMs(headers['retry-after']));
  }
  if (status === 405 || (status === 404 && (!said || /^not found$/i.test(said)))) {
    const fix = 'Check the URL; a board from before workers were added needs an upgrade.';
    return new BoardError('invalid', `The board at ${url} has no route ${request}. ${fix}`);
  }
  return new BoardError(KINDS[status] ?? 'invalid', said ?? `${answered} to ${request}.`);
}

function fieldErrors(details: unknown): string {
  const { formErrors = [], fieldErrors = {} } = (details ?? {}) as { formErrors?: string[]; fieldErrors?: object };
  const problems = [formErrors, Object.entries(fieldErrors ?? {}).map(([name, texts]) => `${name}: ${texts}`)].flat();
  return problems.length > 0 ? `: ${problems.join('; ')}` : '';
}

/** The header holds seconds or a date. */
function retryAfterMs(header: unknown): number | undefined {
  const text = String(header);
  const ms = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}
