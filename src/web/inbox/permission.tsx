import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { InboxRequest } from '../../board/requests.ts';
import { isCompound } from '../../runs/requests/coverage.ts';
import type { Deciding } from './request.tsx';

// A request often takes the place of the last one at once, and a double click must not approve it unread.
const UNREAD_MS = 500;

export function Permission({ request, decide, isBusy }: Deciding): VNode {
  const [isNew, setNew] = useState(true);
  const [pattern, setPattern] = useState('');
  const [reason, setReason] = useState('');
  useEffect(() => {
    const timer = setTimeout(setNew, UNREAD_MS, false);
    return () => clearTimeout(timer);
  }, []);
  function allow(lasting: NonNullable<InboxRequest['lasting']>, label: string): VNode {
    const isOnce = lasting === 'once';
    const onClick = (): void =>
      decide({ status: 'allowed', lasting, pattern: (!isOnce && pattern.trim()) || undefined });
    return (
      <button type="button" class={isOnce ? 'primary' : ''} disabled={isBusy || isNew} onClick={onClick}>
        {label}
      </button>
    );
  }
  return (
    <>
      <div class="row">
        {allow('once', 'Allow once')}
        {allow('run', 'For this run')}
        {allow('always', 'Always')}
        <button
          type="button"
          class="danger"
          disabled={isBusy}
          onClick={() => decide({ status: 'denied', answer: reason })}
        >
          Deny
        </button>
      </div>
      <details>
        <summary class="muted">Add a pattern or a reason</summary>
        <div class="pair">
          <label>
            Allow all that matches <small>for this run, or always</small>
            <input
              value={pattern}
              disabled={isCompound(request.text)}
              placeholder={isCompound(request.text) ? 'Not for a compound command' : 'npm run *'}
              autocapitalize="off"
              spellcheck={false}
              onInput={(event) => setPattern(event.currentTarget.value)}
            />
          </label>
          <label>
            Why you deny it <small>for the agent</small>
            <input value={reason} onInput={(event) => setReason(event.currentTarget.value)} />
          </label>
        </div>
      </details>
    </>
  );
}
