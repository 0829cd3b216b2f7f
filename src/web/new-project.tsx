import type { VNode } from 'preact';
import { useAction } from './data/action.ts';
import { api } from './data/api.ts';
import { announce } from './data/changes.ts';
import { Problem } from './problem.tsx';

export function NewProject({ isFirst }: { isFirst: boolean }): VNode {
  const { submit, error } = useAction();
  async function create({ title, key = '' }: Record<string, string>): Promise<void> {
    await api('POST', 'projects', { title, key: key.toUpperCase() });
    announce();
    location.hash = key.toUpperCase();
  }
  return (
    <main class="welcome">
      <img src="icon.svg" alt="" width="44" height="44" />
      <h1>{isFirst ? 'Create your first project' : 'New project'}</h1>
      <p>A project has its own cards and workers.</p>
      <form onSubmit={submit(create)}>
        <label>
          Name
          <input name="title" required />
        </label>
        <label>
          Key <small>One to three letters. With APP, the cards are APP-1, APP-2 and so on.</small>
          <input name="key" class="capitals" pattern="[A-Za-z]{1,3}" maxLength={3} required />
        </label>
        <Problem error={error} />
        <div class="row">
          <button type="submit" class="primary">
            Create project
          </button>
          {!isFirst && (
            <a class="button" href="./">
              Back
            </a>
          )}
        </div>
      </form>
    </main>
  );
}
