import type { VNode } from 'preact';
import type { Project } from '../../board/records.ts';
import type { PermissionRule } from '../../board/requests.ts';
import { useAction } from '../data/action.ts';
import { api } from '../data/api.ts';
import { useRoute } from '../data/live.ts';
import { Problem } from '../problem.tsx';

export function Rules({ project }: { project: Project }): VNode | null {
  const path = `permission-rules?projectId=${project.id}`;
  const { items = [] } = useRoute<{ items: PermissionRule[] }>(path, ({ kind }) => kind === 'inbox').value ?? {};
  const { run, error } = useAction();
  if (items.length === 0) return null;
  return (
    <>
      <h3>Always allowed in {project.key}</h3>
      <Problem error={error} />
      <ul class="rules">
        {items.map(({ id, tool, pattern, wildcard }) => (
          <li key={id}>
            <b>{tool}</b>
            <code class="prose">{pattern}</code>
            {wildcard && <span class="pill">Wildcard</span>}
            <button
              type="button"
              class="quiet"
              aria-label={`Revoke ${tool} ${pattern}`}
              onClick={() => run(() => api('DELETE', `permission-rules/${id}`))}
            >
              Revoke
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
