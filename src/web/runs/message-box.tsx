import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Machine } from '../../board/runners/records.ts';
import { type Mention, mentionsFor } from './mentions.ts';

interface Props {
  label: string;
  /** It is large, and takes the focus. */
  isMain?: boolean;
  /** Whose agents and sessions can be mentioned. */
  machines: Machine[];
  text: string;
  onText(text: string): void;
}

export function MessageBox({ label, isMain, machines, text, onText }: Props): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  // Undefined while nothing is offered.
  const [caret, setCaret] = useState<number>();
  const [chosen, choose] = useState(0);
  const { start, offers } = mentionsFor(text.slice(0, caret ?? 0), machines);
  useLayoutEffect(() => {
    // The sheet around it opens after this, and would take the focus back.
    if (isMain) queueMicrotask(() => box.current?.focus());
  }, []);

  function insert({ reference }: Mention): void {
    box.current?.setRangeText(`${reference} `, start, caret ?? start, 'end');
    onText(box.current?.value ?? text);
    setCaret(undefined);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, isComposing } = event;
    const offer = offers[chosen];
    if (isComposing) return;
    if (key === 'Enter' && (ctrlKey || metaKey)) box.current?.form?.requestSubmit();
    else if (!offer) return;
    // Enter alone stays a new line until something is typed or chosen, since `#` also starts a heading.
    else if (key === 'Tab' || (key === 'Enter' && (chosen > 0 || (caret ?? 0) > start + 1))) insert(offer);
    else if (key === 'ArrowDown') choose((chosen + 1) % offers.length);
    else if (key === 'ArrowUp') choose((chosen + offers.length - 1) % offers.length);
    else if (key === 'Escape') setCaret(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <div class={isMain ? 'message main' : 'message'}>
      <label>
        {label} <small>@ names an agent, and # a session.</small>
        <textarea
          ref={box}
          required
          dir="auto"
          value={text}
          aria-autocomplete="list"
          aria-controls="mentions"
          aria-activedescendant={offers.length > 0 ? `mention-${chosen}` : undefined}
          onKeyDown={onKeyDown}
          onBlur={() => setCaret(undefined)}
          onInput={({ currentTarget: { value, selectionStart } }) => {
            onText(value);
            setCaret(selectionStart);
            choose(0);
          }}
        />
      </label>
      <div id="mentions" role="listbox" aria-label="Mentions" hidden={offers.length === 0}>
        {offers.map((offer, index) => (
          <div
            key={offer.reference}
            id={`mention-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === chosen}
            onMouseDown={(event) => {
              event.preventDefault();
              insert(offer);
            }}
          >
            <code>{offer.reference}</code> <small>{offer.hint}</small>
          </div>
        ))}
      </div>
    </div>
  );
}
