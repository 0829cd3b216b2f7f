import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { COLUMN_NAMES, COLUMNS } from '../../board/records.ts';
import { useAction } from '../data/action.ts';
import { type BoardCard, writeCard } from '../data/api.ts';
import { isHandedOver } from '../data/cards.ts';
import { readDraft, useDraft } from '../data/draft.ts';
import { moveCard } from '../data/move.ts';
import { Problem } from '../problem.tsx';

const REMARKS = {
  answer: { action: '/answer', label: 'Your answer', button: 'Send answer' },
  feedback: { action: '/rework', label: 'What should change?', button: 'Send back' },
};

/** What a person can do with the card as it stands. */
export function Controls({ card }: { card: BoardCard }): VNode {
  const { run, isBusy, error } = useAction();
  const [open, setOpen] = useState(readDraft(`feedback ${card.ideaId}`) ? 'rework' : '');
  const { accept, question, blockedReason } = card;
  const isAccepting = accept !== undefined && accept.status !== 'failed';
  const post = (action: string) => () => run(() => writeCard(card, 'POST', action));
  const toggle = (name: string, text: string): VNode => (
    <button type="button" aria-expanded={open === name} onClick={() => setOpen(open === name ? '' : name)}>
      {text}
    </button>
  );
  return (
    <>
      {(question || readDraft<string>(`answer ${card.ideaId}`)) && (
        <div class="notice warn">
          <p class="prose">
            <b>{question ? 'The agent asks: ' : 'The question is no longer open. This answer was not sent.'}</b>
            {question}
          </p>
          <Remark card={card} field="answer" />
        </div>
      )}
      {blockedReason && !question && (
        <p class="notice bad prose">
          <b>Blocked: </b>
          {blockedReason}
        </p>
      )}
      {accept?.status === 'failed' && (
        <p class="notice bad prose" role="alert">
          <b>Accept failed: </b>
          {accept.error}
        </p>
      )}
      {isAccepting && (
        <p class="notice" role="status">
          {accept.status === 'running' ? (
            'A worker is verifying and merging the branch.'
          ) : (
            <>
              Waiting for a worker to merge the branch. With none running, use <code>vp board accept {card.key}</code>
            </>
          )}
        </p>
      )}
      <div class="row">
        {isHandedOver(card) && card.headSha && (
          <button type="button" class="primary" disabled={isBusy || isAccepting} onClick={post('/accept')}>
            Accept
          </button>
        )}
        {isHandedOver(card) && toggle('rework', 'Rework')}
        {card.column === 'ready' && (
          <button type="button" class="primary" onClick={() => run(() => moveCard(card, 'planned'))}>
            Plan
          </button>
        )}
        {blockedReason && !question && (
          <button type="button" onClick={() => run(() => moveCard(card, card.column))}>
            Unblock
          </button>
        )}
        {(card.claimedAt || Boolean(card.reviewState?.openReviews)) && (
          <button type="button" class="danger" disabled={isBusy} onClick={post('/cancel')}>
            Cancel run
          </button>
        )}
        {toggle('move', 'Move')}
      </div>
      {open === 'move' && (
        <fieldset class="row" aria-label="Move to">
          {COLUMNS.map((column) => (
            <button
              type="button"
              key={column}
              aria-pressed={column === card.column}
              onClick={() => column !== card.column && run(() => moveCard(card, column))}
            >
              {COLUMN_NAMES[column]}
            </button>
          ))}
        </fieldset>
      )}
      {open === 'rework' && <Remark card={card} field="feedback" onSent={() => setOpen('')} />}
      <Problem error={error} />
    </>
  );
}

function Remark({ card, field, onSent }: { card: BoardCard; field: keyof typeof REMARKS; onSent?(): void }): VNode {
  const { action, label, button } = REMARKS[field];
  const [text = '', setText] = useDraft<string>(`${field} ${card.ideaId}`);
  const { submit, error } = useAction();
  async function send(): Promise<void> {
    await writeCard(card, 'POST', action, { [field]: text });
    setText(undefined);
    onSent?.();
  }
  return (
    <form onSubmit={submit(send)}>
      <label>
        {label}
        <textarea required value={text} onInput={(event) => setText(event.currentTarget.value || undefined)} />
      </label>
      <Problem error={error} />
      <button type="submit" class="primary">
        {button}
      </button>
    </form>
  );
}
