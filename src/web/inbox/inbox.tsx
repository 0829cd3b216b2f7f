import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Project } from '../../board/records.ts';
import type { InboxRequest } from '../../board/requests.ts';
import { useAction } from '../data/action.ts';
import { api } from '../data/api.ts';
import { Problem } from '../problem.tsx';
import { Sheet } from '../sheet.tsx';
import { RequestList } from './request.tsx';
import { useRequests } from './requests.ts';
import { Rules } from './rules.tsx';

/** What holds a run up, shown where it cannot be missed. With `runId`, all that this one run has asked. */
export function Inbox({ project, runId }: { project: Project; runId?: string }): VNode | null {
  const { items = [] } = useRequests(project).value ?? {};
  const shown = items.filter((item) => (runId ? item.runId === runId : item.status === 'waiting'));
  if (shown.length === 0) return null;
  return (
    <section class="inbox" aria-label="Waiting for you">
      <RequestList requests={shown} />
    </section>
  );
}

/** The top bar's button, which the key I also presses, and the whole inbox behind it. */
export function InboxCount({ project }: { project: Project }): VNode {
  const { value: { items = [], total = 0 } = {}, error } = useRequests(project);
  const [isOpen, setOpen] = useState(false);
  const isUrgent = items.some(({ status }) => status === 'waiting');
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
      if (event.key !== 'i' || !isPlain || (event.target as Element).closest('input, textarea, select, dialog')) return;
      event.preventDefault();
      setOpen(true);
    }
    const close = (): void => setOpen(false);
    addEventListener('keydown', onKey);
    addEventListener('hashchange', close);
    return () => {
      removeEventListener('keydown', onKey);
      removeEventListener('hashchange', close);
    };
  }, []);
  return (
    <>
      <button
        type="button"
        class="inbox-count"
        aria-keyshortcuts="i"
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        Inbox {total > 0 && <span class={`pill ${isUrgent ? 'warn' : ''}`}>{total}</span>}
      </button>
      <span class="unseen" role="status">
        {isUrgent && 'An agent is waiting for you in the inbox.'}
      </span>
      {isOpen && (
        <Sheet title="Inbox" onClose={() => setOpen(false)}>
          <div class="pane">
            <Problem error={error} />
            {items.length === 0 ? <p class="muted">Nothing waits for you.</p> : <RequestList requests={items} />}
            {total > items.length && <p class="muted">{total - items.length} more follow these.</p>}
            <DismissAll notices={items.filter(({ kind }) => kind === 'notice')} />
            <Rules project={project} />
          </div>
        </Sheet>
      )}
    </>
  );
}

function DismissAll({ notices }: { notices: InboxRequest[] }): VNode {
  const { run, isBusy, error } = useAction();
  async function dismiss(): Promise<void> {
    for (const { id } of notices) await api('POST', `requests/${id}/decision`, { status: 'dismissed' });
  }
  return (
    <>
      <Problem error={error} />
      {notices.length > 1 && (
        <div class="row">
          <button type="button" disabled={isBusy} onClick={() => run(dismiss)}>
            Dismiss {notices.length} notices
          </button>
        </div>
      )}
    </>
  );
}
