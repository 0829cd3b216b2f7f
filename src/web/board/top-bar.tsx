import type { ComponentChildren, VNode } from 'preact';
import type { Project } from '../../board/records.ts';
import type { Action } from '../data/action.ts';
import { api, session } from '../data/api.ts';

interface Props {
  project: Project;
  projects: Project[];
  run: Action['run'];
  children: ComponentChildren;
}

export function TopBar({ project, projects, run, children }: Props): VNode {
  async function signOut(): Promise<void> {
    await api('POST', 'auth/logout', {});
    session.dispatchEvent(new Event('signed-out'));
  }
  return (
    <header class="top">
      <img src="icon.svg" alt="vp" width="28" height="28" />
      <button type="button" class="quiet switcher" popovertarget="projects">
        <span>{project.title}</span>
      </button>
      <nav id="projects" class="menu" popover="auto" aria-label="Projects">
        {projects.map(({ key, title }) => (
          <a key={key} href={`#${key}`} aria-current={key === project.key}>
            {title} <small>{key}</small>
          </a>
        ))}
        <hr />
        <a href="#new-project">New project</a>
        <button type="button" onClick={() => run(signOut)}>
          Sign out
        </button>
      </nav>
      {children}
    </header>
  );
}
