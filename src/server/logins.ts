import { randomBytes } from 'node:crypto';
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { hashOf } from '../board/embedded/tokens.ts';
import { Refusal } from './refusal.ts';

export const ADMIN = 'admin';

const COOKIE = 'vibepod_session';
// A browser sends its cookies to every port of a host, such as that of a dev server that an agent wrote. So its
// session also takes a key, which the page keeps where only its own origin can read it.
const KEY_HEADER = 'x-session-key';
const MOST_SESSIONS = 1000;
const MOST_FAILURES = 10;
const FAILURE_WINDOW_MS = 60_000;

interface Login {
  username: string;
  password: string;
  withKey: boolean;
}

/** The admin's ways in, and sessions. Secrets are compared as hashes, so the time that it takes tells nothing. */
export class Logins {
  /** Each cookie, with its key if it needs one. */
  readonly #sessions = new Map<string, { key?: string }>();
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

  /** Returns the session's key, if it was the current code. */
  signInWithCode(context: Context, code: string): string | undefined {
    if (hashOf(code) !== this.#code) return undefined;
    this.#code = undefined;
    const key = this.#start(context, true);
    this.#onCodeUsed();
    return key;
  }

  /** Guesses are counted together, whatever address they come from. The link works all the while. */
  signInWithPassword(context: Context, { username, password, withKey }: Login): string | undefined {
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
    return this.#start(context, withKey);
  }

  isSignedIn(context: Context): boolean {
    const cookie = getCookie(context, COOKIE);
    const session = cookie && this.#sessions.get(hashOf(cookie));
    if (!session) return false;
    return session.key === undefined || session.key === hashOf(context.req.header(KEY_HEADER) ?? '');
  }

  /** Returns whether there was a session. */
  signOut(context: Context): boolean {
    return this.isSignedIn(context) && this.#sessions.delete(hashOf(deleteCookie(context, COOKIE) ?? ''));
  }

  #start(context: Context, withKey: boolean): string | undefined {
    const session = secret();
    const key = withKey ? secret() : undefined;
    const [oldest = ''] = this.#sessions.keys();
    this.#sessions.set(hashOf(session), { key: key && hashOf(key) });
    if (this.#sessions.size > MOST_SESSIONS) this.#sessions.delete(oldest);
    const secure = context.req.header('x-forwarded-proto') === 'https';
    setCookie(context, COOKIE, session, { httpOnly: true, sameSite: 'Lax', path: '/', secure });
    return key;
  }
}

function secret(): string {
  return randomBytes(32).toString('base64url');
}
