import type { VNode } from 'preact';
import type { Worker } from '../../board/records.ts';
import { count } from '../../text/plain.ts';
import type { BoardCard } from '../data/api.ts';
import type { CardHandlers } from './carrying.ts';
import { STEP_NAMES } from './workers.tsx';

export function Tile({
  card,
  worker,
  isHeld,
  ...handlers
}: { card: BoardCard; worker?: Worker } & CardHandlers): VNode {
  const note = card.question ?? card.blockedReason ?? card.accept?.error ?? worker?.statusReason;
  return (
    <a
      id={`card-${card.key}`}
      class="tile"
      href={`#${card.key}`}
      aria-describedby="card-keys"
      data-held={isHeld}
      draggable
      {...handlers}
    >
      <span class="row">
        <span class="key">{card.key}</span> <State card={card} worker={worker} />
      </span>
      <span class="title" dir="auto">
        {card.title}
      </span>
      {note && <span class="note">{note}</span>}
      {card.labels.length > 0 && (
        <span class="labels">
          {card.labels.map((label) => (
            <span key={label} class="pill">
              {label}
            </span>
          ))}
        </span>
      )}
    </a>
  );
}

export function State({ card, worker }: { card: BoardCard; worker?: Worker }): VNode | null {
  const [tone, text] = stateOf(card, worker);
  return text ? <span class={`pill ${tone}`}>{text}</span> : null;
}

function stateOf(card: BoardCard, worker?: Worker): [tone?: string, text?: string] {
  const { accept, reviewState } = card;
  if (card.question) return ['warn', 'Question'];
  if (card.blockedReason) return ['bad', 'Blocked'];
  if (accept) return accept.status === 'failed' ? ['bad', 'Accept failed'] : ['busy', 'Accepting'];
  if (card.claimedAt) return ['busy', worker?.step ? STEP_NAMES[worker.step] : 'Claimed'];
  if (reviewState?.openReviews) return ['busy', 'Agent reviewing'];
  if (reviewState?.approvals) return ['good', count(reviewState.approvals, 'approval')];
  if (card.column === 'done') return [];
  if (card.blockedBy.length > 0) return ['', `Waits for ${count(card.blockedBy.length, 'card')}`];
  return card.attempts > 0 ? ['warn', count(card.attempts, 'failed attempt')] : [];
}
