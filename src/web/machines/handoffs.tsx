import type { VNode } from 'preact';
import type { Handoff } from '../../board/handoffs.ts';
import type { Project } from '../../board/records.ts';
import { count } from '../../text/plain.ts';
import { useRoute } from '../data/live.ts';
import { isNews } from '../data/runners.ts';
import { Problem } from '../problem.tsx';
import { Moment } from '../time.tsx';

/** The work that waits on the board for a checkout to take it. */
export function Handoffs({ project, onChosen }: { project: Project; onChosen(id: string): void }): VNode {
  const { value, error } = useRoute<{ items: Handoff[] }>(`handoffs?projectId=${project.id}`, isNews);
  const waiting = value?.items.filter(({ receivedAt }) => !receivedAt);
  return (
    <div class="notice">
      <Problem error={error} />
      {waiting?.length === 0 && <p class="muted">No work waits. Hand a workspace off first.</p>}
      <ul class="handoffs" aria-label="Hand-offs">
        {waiting?.map(({ id, branch, machine, files, createdAt }) => (
          <li key={id} class="row">
            <code>{branch}</code>
            <span class="facts">
              <span>from {machine}</span>
              <span>{count(files, 'uncommitted file')}</span>
              <Moment at={createdAt} />
            </span>
            <button type="button" class="primary" aria-label={`Receive ${branch} here`} onClick={() => onChosen(id)}>
              Receive here
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
