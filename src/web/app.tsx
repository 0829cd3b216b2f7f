import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Project } from '../board/records.ts';
import { session } from './data/api.ts';
import { announce } from './data/changes.ts';
import { useRoute } from './data/live.ts';
import { NewProject } from './new-project.tsx';
import { Problem } from './problem.tsx';
import { ProjectPage } from './project-page.tsx';
import { SignIn } from './sign-in.tsx';

export function App(): VNode {
  const [isSignedOut, setSignedOut] = useState(false);
  const [place, setPlace] = useState(location.hash.slice(1));
  useLayoutEffect(() => {
    session.addEventListener('signed-out', () => setSignedOut(true));
    // No event tells of a new project.
    addEventListener('focus', () => announce());
    addEventListener('hashchange', () => setPlace(location.hash.slice(1)));
  }, []);
  return isSignedOut ? <SignIn onSignedIn={() => setSignedOut(false)} /> : <Projects place={place} />;
}

/**
 * A place is `APP` for a board, `APP-12` for a card, `APP-new` for the card to add, `APP/runs`, `APP/runs/ID`,
 * `APP/runs/new`, `APP/machines` or `new-project`.
 */
function Projects({ place }: { place: string }): VNode {
  const { value, error } = useRoute<{ items: Project[] }>('projects', () => false);
  if (!value)
    return (
      <main class="welcome">
        <Problem error={error} />
      </main>
    );
  const projects = value.items;
  const withKey = (wanted: unknown): Project | undefined => projects.find(({ key }) => key === wanted);
  const named = place.replace(/^[a-z]+/i, (key) => key.toUpperCase());
  const project = withKey(named.split(/[-/]/)[0]) ?? withKey(localStorage.getItem('project')) ?? projects[0];
  if (!project || place === 'new-project') return <NewProject isFirst={!project} />;
  return <ProjectPage key={project.id} project={project} projects={projects} place={named} />;
}
