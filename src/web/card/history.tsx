import type { VNode } from 'preact';
import type { HistoryEvent } from '../../board/records.ts';
import type { BoardCard } from '../data/api.ts';
import { about, useRoute } from '../data/live.ts';
import { Problem } from '../problem.tsx';
import { Moment } from '../time.tsx';

export function History({ card }: { card: BoardCard }): VNode {
  const { value, error } = useRoute<{ items: HistoryEvent[] }>(
    `ideas/${card.ideaId}/history`,
    about(card.key, 'cards'),
  );
  return (
    <div class="pane">
      <Problem error={error} />
      {value?.items.length === 0 && <p class="muted">Nothing has happened to this card yet.</p>}
      <ol class="history">
        {value?.items.map(({ id, kind, actor, message, createdAt }) => (
          <li key={id}>
            <p class="facts">
              <b>{kind.replaceAll('_', ' ')}</b>
              {actor && <span>{actor}</span>}
              <Moment at={createdAt} />
            </p>
            <p class="prose">{message}</p>
          </li>
        ))}
      </ol>
    </div>
  );
}
