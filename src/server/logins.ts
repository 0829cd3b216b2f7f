import { randomBytes } from 'node:crypto';
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { hashOf } from '../board/embedded/tokens.ts';
import { Refusal } from './refusal.ts';

export const ADMIN = 'admin';

const COOKIE = 'vibepod_session';
const MOST_SESSIONS = 1000;
const MOST_FAILURES = 10;
const FAILURE_WINDOW_MS = 60_000;

/** The admin's ways in, and sessions. Secrets are compared as hashes, so the time that it takes tells nothing. */
export class Logins {
  readonly #sessions = new Set<string>();
  readonly #password: string | undefined;
  readonly #onCodeUsed: () => void;
  #code: string | undefined;
  #failures: number[] = [];

  constructor(password: string | undefined, onCodeUsed: () => void) {
    this.#password = password && hashOf(password);
    this.#onCodeUsed = onCodeUsed;
  }

  /** Replaces the one before. */
  newCode(): string {
    const code = secret();
    this.#code = hashOf(code);
    return code;
  }

  /** Returns whether it was the current code. */
  signInWithCode(context: Context, code: string): boolean {
    if (hashOf(code) !== this.#code) return false;
    this.#code = undefined;
    this.#start(context);
    this.#onCodeUsed();
    return true;
  }

  /** Guesses are counted together, whatever address they come from. The link works all the while. */
  signInWithPassword(context: Context, username: string, password: string): void {
    if (!this.#password) {
      throw new Refusal(401, 'This board has no password. Use the sign-in link that vp board serve printed.');
    }
    this.#failures = this.#failures.filter((until) => until > Date.now());
    if (this.#failures.length >= MOST_FAILURES) {
      const seconds = Math.ceil((Math.min(...this.#failures) - Date.now()) / 1000);
      context.header('retry-after', String(seconds));
      throw new Refusal(429, `Too many wrong passwords. Try again in ${seconds}s.`);
    }
    if (hashOf(password) !== this.#password || username !== ADMIN) {
      this.#failures.push(Date.now() + FAILURE_WINDOW_MS);
      throw new Refusal(401, 'Wrong user name or password');
    }
    this.#start(context);
  }

  isSignedIn(context: Context): boolean {
    const session = getCookie(context, COOKIE);
    return session !== undefined && this.#sessions.has(hashOf(session));
  }

  /** Returns whether there was a session. */
  signOut(context: Context): boolean {
    return this.#sessions.delete(hashOf(deleteCookie(context, COOKIE) ?? ''));
  }

  #start(context: Context): void {
    const session = secret();
    const [oldest = ''] = this.#sessions;
    if (this.#sessions.add(hashOf(session)).size > MOST_SESSIONS) this.#sessions.delete(oldest);
    const secure = context.req.header('x-forwarded-proto') === 'https';
    setCookie(context, COOKIE, session, { httpOnly: true, sameSite: 'Lax', path: '/', secure });
  }
}

function secret(): string {
  return randomBytes(32).toString('base64url');
}
