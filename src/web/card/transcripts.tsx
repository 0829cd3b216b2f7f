import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { BoardCard } from '../data/api.ts';
import { about, useRoute } from '../data/live.ts';
import { Problem } from '../problem.tsx';
import { Transcript } from '../transcript.tsx';

interface Run {
  id: string;
  kind: string;
  status: string;
  startedAt: string;
}

export function Transcripts({ card }: { card: BoardCard }): VNode {
  const { value, error } = useRoute<{ items: Run[] }>(
    `ideas/${card.ideaId}/transcripts`,
    about(card.key, 'transcript'),
  );
  const [chosen, choose] = useState<string>();
  const runs = value?.items ?? [];
  const run =
    runs.find(({ id }) => id === chosen) ??
    runs.find(({ status, kind }) => status === 'running' || kind === 'agent') ??
    runs[0];
  return (
    <div class="pane filling">
      <Problem error={error} />
      {value && !run && <p class="muted">This card has no transcript. One appears as soon as a run starts.</p>}
      {run && (
        <>
          <select aria-label="Run" value={run.id} onChange={(event) => choose(event.currentTarget.value)}>
            {runs.map(({ id, kind, status, startedAt }) => (
              <option key={id} value={id}>
                {kind} · {status} · {new Date(startedAt).toLocaleString()}
              </option>
            ))}
          </select>
          <Transcript
            key={run.id}
            path={`ideas/${card.ideaId}/transcripts/${run.id}`}
            concerns={about(card.key, 'transcript')}
            command={`vp task logs ${run.id}`}
          />
        </>
      )}
    </div>
  );
}
