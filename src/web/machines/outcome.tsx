import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { isPending, type WorkspaceAction } from '../../board/runners/records.ts';
import { visible } from '../../text/plain.ts';
import { FileDiffs } from '../card/diff-view.tsx';
import { readPatch } from '../card/patch.ts';
import { api } from '../data/api.ts';
import { useLive } from '../data/live.ts';
import { isNews } from '../data/runners.ts';
import { Problem } from '../problem.tsx';

interface Props {
  id: string;
  labels: Record<WorkspaceAction['action'], string>;
  onClose(): void;
}

/** An action on a workspace, from its order to what the machine said of it. */
export function Outcome({ id, labels, onClose }: Props): VNode {
  const { value, error } = useLive<WorkspaceAction>(id, isNews, async (before) =>
    before && !isPending(before)
      ? before
      : (await api<{ item: WorkspaceAction }>('GET', `workspace-actions/${id}`)).item,
  );
  const text = value?.text ?? '';
  const diffAt = value?.action === 'show' ? text.search(/^diff --git /m) : -1;
  const files = useMemo(() => (diffAt < 0 ? [] : readPatch(text.slice(diffAt))), [text]);
  if (!value) return <Problem error={error} />;
  const { action, status, machine } = value;
  const state = { waiting: `waiting for ${machine}`, taken: 'under way', done: 'done', failed: 'failed' }[status];
  return (
    <div class={`notice result ${status === 'failed' ? 'bad' : ''}`}>
      <p class="row">
        <span class={`dot ${isPending(value) ? 'working' : status === 'done' ? 'good' : ''}`} />
        <b role="status">
          {labels[action]}: {state}
        </b>
        <button type="button" class="quiet" onClick={onClose}>
          Dismiss
        </button>
      </p>
      {text && <pre class="prose">{visible(diffAt < 0 ? text : text.slice(0, diffAt)).trimEnd()}</pre>}
      <FileDiffs files={files} />
    </div>
  );
}
