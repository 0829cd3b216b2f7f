import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { visible } from '../../text/plain.ts';
import { api, type BoardCard } from '../data/api.ts';
import { about, useLive, useRoute } from '../data/live.ts';
import { Problem } from '../problem.tsx';

const MOST_CHARACTERS = 256 * 1024;

interface Run {
  id: string;
  kind: string;
  status: string;
  startedAt: string;
}

interface Stretch {
  text: string;
  cursor: string;
  ended: boolean;
  /** Its start is missing. */
  isCut?: boolean;
}

export function Transcripts({ card }: { card: BoardCard }): VNode {
  const { value, error } = useRoute<{ items: Run[] }>(
    `ideas/${card.ideaId}/transcripts`,
    about(card.key, 'transcript'),
  );
  const [chosen, choose] = useState<string>();
  const runs = value?.items ?? [];
  const run =
    runs.find(({ id }) => id === chosen) ??
    runs.find(({ status, kind }) => status === 'running' || kind === 'agent') ??
    runs[0];
  return (
    <div class="pane filling">
      <Problem error={error} />
      {value && !run && <p class="muted">This card has no transcript. One appears as soon as a run starts.</p>}
      {run && (
        <>
          <select aria-label="Run" value={run.id} onChange={(event) => choose(event.currentTarget.value)}>
            {runs.map(({ id, kind, status, startedAt }) => (
              <option key={id} value={id}>
                {kind} · {status} · {new Date(startedAt).toLocaleString()}
              </option>
            ))}
          </select>
          <Transcript key={run.id} card={card} id={run.id} />
        </>
      )}
    </div>
  );
}

function Transcript({ card, id }: { card: BoardCard; id: string }): VNode {
  const path = `ideas/${card.ideaId}/transcripts/${id}`;
  const { value, error } = useLive<Stretch>(path, about(card.key, 'transcript'), (before) => readOn(path, before));
  const log = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [value?.text]);
  return (
    <>
      <Problem error={error} />
      {value?.isCut && (
        <p class="muted">
          This is the end of a long transcript. On the worker's machine: <code>vp task logs {id}</code>
        </p>
      )}
      <pre
        ref={log}
        class="log"
        role="log"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keys must be able to scroll it
        tabIndex={0}
        aria-live="off"
        aria-label="Transcript"
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          follows.current = scrollHeight - scrollTop - clientHeight < 40;
        }}
      >
        {visible(value?.text ?? '')}
        {value?.ended === false && <span class="dot working" />}
      </pre>
    </>
  );
}

async function readOn(path: string, before: Stretch | undefined): Promise<Stretch> {
  if (before?.ended) return before;
  const next = await api<Stretch>('GET', before ? `${path}?cursor=${before.cursor}` : path);
  const text = (before?.text ?? '') + next.text;
  const isCut = before ? before.isCut || text.length > MOST_CHARACTERS : next.cursor !== `0-${new Blob([text]).size}`;
  const stretch = { ...next, text: text.slice(-MOST_CHARACTERS), isCut };
  // A long answer may have been cut short by the board's limit, and no event would ask for the rest.
  return next.text.length > MOST_CHARACTERS / 8 ? readOn(path, stretch) : stretch;
}
