import type { VNode } from 'preact';
import { useAction } from './data/action.ts';
import { api } from './data/api.ts';
import { keepKey } from './data/session-key.ts';
import { Problem } from './problem.tsx';

export function SignIn({ onSignedIn }: { onSignedIn(): void }): VNode {
  const { submit, error } = useAction();
  async function signIn(fields: object): Promise<void> {
    const { key } = await api<{ key: string }>('POST', 'auth/login', { ...fields, withKey: true });
    keepKey(key);
    onSignedIn();
  }
  return (
    <main class="welcome">
      <img src="icon.svg" alt="" width="44" height="44" />
      <h1>You are signed out</h1>
      <p>
        Open the newest link that <code>vp board serve</code> printed, or enter the board's password if it has one.
      </p>
      <form onSubmit={submit(signIn)}>
        <input name="username" value="admin" autocomplete="username" hidden />
        <label>
          Password
          <input name="password" type="password" autocomplete="current-password" required />
        </label>
        <Problem error={error} />
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
