import type { HTMLAttributes } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { COLUMN_NAMES, COLUMNS, type Column } from '../../board/records.ts';
import type { Action } from '../data/action.ts';
import type { BoardCard } from '../data/api.ts';
import { moveCard } from '../data/move.ts';

export type CardHandlers = Pick<HTMLAttributes<HTMLElement>, 'onDragStart' | 'onDragEnd' | 'onKeyDown' | 'onBlur'> & {
  isHeld: boolean;
};

export interface Carrying {
  /** Where the held card would land. */
  target?: Column;
  lastKey?: string;
  status: string;
  onCard(card: BoardCard): CardHandlers;
  onColumn(column: Column): HTMLAttributes<HTMLElement>;
}

const SIDEWAYS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };
const UPRIGHT: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

/** Moving a card by pointer or keys. Nothing is sent until the drop: a worker would take one that passed through Planned. */
export function useCarrying(cards: BoardCard[], run: Action['run']): Carrying {
  const [held, setHeld] = useState<{ card: BoardCard; target: Column }>();
  const [status, setStatus] = useState('');
  const dropped = useRef<{ key: string; target?: Column } | undefined>(undefined);

  // In another column a card is another element, which has to be given the focus again.
  useLayoutEffect(() => {
    const last = dropped.current;
    if (!last || !cards.some(({ key, column }) => key === last.key && column === last.target)) return;
    if (document.activeElement === document.body) document.getElementById(`card-${last.key}`)?.focus();
    last.target = undefined;
  }, [cards]);

  function release(): void {
    setHeld(undefined);
    setStatus('');
  }

  function drop(target: Column): void {
    release();
    if (!held || held.card.column === target) return;
    const { card } = held;
    dropped.current = { key: card.key, target };
    void run(async () => (await moveCard(card, target)) && setStatus(`Moved ${card.key} to ${COLUMN_NAMES[target]}.`));
  }

  function aim(card: BoardCard, target: Column): void {
    setHeld({ card, target });
    setStatus(`${card.key} to ${COLUMN_NAMES[target]}. Left and right choose, Space drops, Escape cancels.`);
  }

  function press(card: BoardCard, event: KeyboardEvent): void {
    const { key } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (held && (key === ' ' || key === 'Enter')) drop(held.target);
    else if (held && key === 'Escape') release();
    else if (held && SIDEWAYS[key])
      aim(held.card, COLUMNS[COLUMNS.indexOf(held.target) + SIDEWAYS[key]] ?? held.target);
    else if (key === ' ') aim(card, card.column);
    else if (key.startsWith('Arrow')) neighbour(event.currentTarget as HTMLElement, key)?.focus();
    else return;
    event.preventDefault();
  }

  return {
    target: held?.target,
    lastKey: dropped.current?.key,
    status,
    onCard: (card) => ({
      isHeld: held?.card.id === card.id,
      onDragStart() {
        setStatus('');
        setHeld({ card, target: card.column });
      },
      onDragEnd: () => setHeld(undefined),
      onKeyDown: (event) => press(card, event),
      onBlur: () => held && status && release(),
    }),
    onColumn: (column) => ({
      onDragEnter: (event) => held && event.preventDefault(),
      onDragOver(event) {
        if (!held) return;
        event.preventDefault();
        if (held.target !== column) setHeld({ ...held, target: column });
      },
      onDrop(event) {
        event.preventDefault();
        drop(column);
      },
    }),
  };
}

function neighbour(tile: HTMLElement, key: string): HTMLElement | undefined {
  const grid = [...document.querySelectorAll('.column:has(.tile)')].map((column) => [
    ...column.querySelectorAll<HTMLElement>('.tile'),
  ]);
  const x = grid.findIndex((tiles) => tiles.includes(tile));
  const y = (grid[x]?.indexOf(tile) ?? 0) + (UPRIGHT[key] ?? 0);
  const tiles = grid[x + (SIDEWAYS[key] ?? 0)] ?? [];
  return tiles[Math.min(y, tiles.length - 1)];
}
