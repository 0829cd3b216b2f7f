import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { COLUMN_NAMES, COLUMNS, type Column, type Worker } from '../../board/records.ts';
import type { Action } from '../data/action.ts';
import type { BoardCard } from '../data/api.ts';
import { needsPerson } from '../data/cards.ts';
import { useCarrying } from './carrying.ts';
import { Tile } from './tile.tsx';

/** A column draws so many cards at a time, which keeps a large board quick. */
const PAGE = 50;

const WHEN_EMPTY: Record<Column, string> = {
  ready: 'Cards wait here until you plan them.',
  planned: 'Workers take their cards from here.',
  in_progress: 'Nothing is running.',
  review: 'Finished work waits here for you.',
  pr_ready: 'Approved work waits here.',
  done: 'Accepted work ends here.',
};

export function Columns({ cards, workers, run }: { cards: BoardCard[]; workers: Worker[]; run: Action['run'] }): VNode {
  const carrying = useCarrying(cards, run);
  const [limits, setLimits] = useState<Partial<Record<Column, number>>>({});
  // A phone shows one column.
  const [chosen, choose] = useState<Column>(cards.some(({ column }) => column === 'review') ? 'review' : 'planned');
  const columns = COLUMNS.map((column) => ({
    column,
    all: cards.filter((card) => card.column === column).sort(column === 'done' ? newestFirst : pressingFirst),
    limit: limits[column] ?? PAGE,
  }));
  return (
    <>
      <nav class="column-picker" aria-label="Columns">
        {columns.map(({ column, all }) => (
          <button type="button" key={column} aria-pressed={column === chosen} onClick={() => choose(column)}>
            {COLUMN_NAMES[column]} <small>{all.length}</small>
          </button>
        ))}
      </nav>
      <div class="columns">
        {columns.map(({ column, all, limit }) => (
          <section
            key={column}
            class="column"
            aria-label={COLUMN_NAMES[column]}
            data-column={column}
            data-chosen={column === chosen}
            data-target={column === carrying.target}
            {...carrying.onColumn(column)}
          >
            <h2>
              <span class="dot" />
              {COLUMN_NAMES[column]} <small>{all.length}</small>
            </h2>
            <ul>
              {all
                .filter(({ key }, index) => index < limit || key === carrying.lastKey)
                .map((card) => (
                  <li key={card.id}>
                    <Tile
                      card={card}
                      worker={workers.find(({ taskKey }) => taskKey === card.key)}
                      {...carrying.onCard(card)}
                    />
                  </li>
                ))}
              {all.length === 0 && <li class="empty">{WHEN_EMPTY[column]}</li>}
              {all.length > limit && (
                <li>
                  <button
                    type="button"
                    class="quiet"
                    onClick={() => setLimits({ ...limits, [column]: limit + 4 * PAGE })}
                  >
                    Show more ({all.length - limit})
                  </button>
                </li>
              )}
            </ul>
          </section>
        ))}
      </div>
      <p id="card-keys" hidden>
        Enter opens the card. Space picks it up, to move it with the arrow keys.
      </p>
      <p class={carrying.target && carrying.status ? 'toast' : 'unseen'} role="status">
        {carrying.status}
      </p>
    </>
  );
}

function newestFirst(a: BoardCard, b: BoardCard): number {
  return Date.parse(b.updatedAt) - Date.parse(a.updatedAt);
}

function pressingFirst(a: BoardCard, b: BoardCard): number {
  const rank = (card: BoardCard): number => (needsPerson(card) ? 0 : card.blockedBy.length === 0 ? 1 : 2);
  return rank(a) - rank(b) || a.taskNumber - b.taskNumber;
}
