import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Project } from '../board/records.ts';
import { useAction } from './data/action.ts';
import { api, session } from './data/api.ts';
import { Inbox, InboxCount } from './inbox/inbox.tsx';
import { useWaitingCount } from './inbox/requests.ts';
import { Problem } from './problem.tsx';

const SECTIONS = { Board: '', Runs: '/runs', Machines: '/machines' };

/** What each view of a project is given. */
export interface View {
  project: Project;
  projects: Project[];
  place: string;
  /** The notice that the connection is lost, while it is. */
  lost: ComponentChildren;
}

interface Props extends View {
  buttons?: ComponentChildren;
  /** How many things wait for the person, for the tab's title. */
  waiting?: number;
  error: Error | undefined;
  children: ComponentChildren;
}

/** What every view has around it. */
export function Frame({ project, projects, place, lost, buttons, waiting = 0, error, children }: Props): VNode {
  const action = useAction();
  const [, section = ''] = place.split('/');
  const total = waiting + useWaitingCount(project);
  useEffect(() => {
    document.title = `${total > 0 ? `(${total}) ` : ''}${project.title} · vp`;
    localStorage.setItem('project', project.key);
  }, [total, project]);
  return (
    <>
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
          <button type="button" onClick={() => action.run(signOut)}>
            Sign out
          </button>
        </nav>
        <nav class="sections" aria-label="Views of the project">
          {Object.entries(SECTIONS).map(([name, path]) => (
            <a key={name} href={`#${project.key}${path}`} aria-current={path.slice(1) === section && 'page'}>
              {name}
            </a>
          ))}
        </nav>
        <InboxCount project={project} />
        {buttons}
      </header>
      <main class="project">
        {lost || <Problem error={error} />}
        <Problem error={action.error} />
        <Inbox project={project} />
        {children}
      </main>
    </>
  );
}

async function signOut(): Promise<void> {
  await api('POST', 'auth/logout', {});
  session.dispatchEvent(new Event('signed-out'));
}
