import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { type Decision, type InboxRequest, isDismissible } from '../../board/requests.ts';
import { formatDuration } from '../../text/duration.ts';
import { useAction } from '../data/action.ts';
import { api } from '../data/api.ts';
import { Problem } from '../problem.tsx';
import { Moment } from '../time.tsx';
import { Permission } from './permission.tsx';
import { Question } from './question.tsx';

export interface Deciding {
  request: InboxRequest;
  isBusy: boolean;
  /** `then` runs if the board takes it. */
  decide(decision: Decision, then?: () => void): void;
}

const KIND_NAMES = { question: 'Question', permission: 'Permission', notice: 'Notice' };

export function RequestList({ requests }: { requests: InboxRequest[] }): VNode {
  const list = useRef<HTMLUListElement>(null);
  // Here and not in the request, which is gone by the time that a refusal says why.
  const { run, isBusy, error } = useAction();
  function decider({ id }: InboxRequest): Deciding['decide'] {
    return (decision, then) => {
      if (isBusy) return;
      // The keyboard stays in the list, and on no button: a second Enter must not approve the next request.
      list.current?.focus({ preventScroll: true });
      void run(() => api('POST', `requests/${id}/decision`, decision).then(then));
    };
  }
  return (
    <>
      <Problem error={error} />
      <ul class="requests" ref={list} tabIndex={-1}>
        {requests.map((request) => (
          <Request key={request.id} request={request} isBusy={isBusy} decide={decider(request)} />
        ))}
      </ul>
    </>
  );
}

function Request(props: Deciding): VNode {
  const { request, decide, isBusy } = props;
  const { kind, status, tool, text, taskKey, runId, machine, createdAt, expiresAt } = request;
  return (
    <li class={`request ${status === 'waiting' ? 'warn' : ''}`} aria-label={`${KIND_NAMES[kind]} ${request.id}`}>
      <p class="facts">
        <span class="pill">{KIND_NAMES[kind]}</span>
        {tool && <b>{tool}</b>}
        {taskKey ? <a href={`#${taskKey}`}>{taskKey}</a> : runId && <span>Run {runId}</span>}
        {machine && <span>on {machine}</span>}
        {status === 'parked' && <span>Parked until you answer</span>}
        {status === 'waiting' && expiresAt ? (
          <Countdown verb={kind === 'question' ? 'parked' : 'denied'} until={expiresAt} />
        ) : (
          <Moment at={createdAt} />
        )}
      </p>
      {kind === 'permission' ? (
        <pre class="log">{text}</pre>
      ) : (
        <p class="prose" dir="auto">
          {text}
        </p>
      )}
      {kind === 'question' && <Question {...props} />}
      {kind === 'permission' && <Permission {...props} />}
      {isDismissible(request) && (
        <div class="row">
          <button type="button" disabled={isBusy} onClick={() => decide({ status: 'dismissed' })}>
            Dismiss
          </button>
        </div>
      )}
    </li>
  );
}

function Countdown({ verb, until }: { verb: string; until: string }): VNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={until}>
      {formatDuration(Math.max(Date.parse(until) - now, 1000))} until it is {verb}
    </time>
  );
}
