import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Props {
  title: string;
  above?: ComponentChildren;
  onClose(): void;
  children: ComponentChildren;
}

/** A panel over the board. The browser keeps the focus inside it, and gives it back afterwards. */
export function Sheet({ title, above, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.addEventListener('close', onClose);
    return () => {
      element?.removeEventListener('close', onClose);
      element?.close();
    };
  }, []);
  return (
    <dialog ref={dialog} class="sheet" aria-labelledby="sheet-title" closedby="any">
      <header>
        <div>
          {above && <p class="facts">{above}</p>}
          <h2 id="sheet-title" dir="auto">
            {title}
          </h2>
        </div>
        <button type="button" class="quiet" onClick={onClose}>
          Close
        </button>
      </header>
      {children}
    </dialog>
  );
}
