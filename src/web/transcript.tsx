import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Change } from '../board/board.ts';
import { visible } from '../text/plain.ts';
import { api } from './data/api.ts';
import { useLive } from './data/live.ts';
import { Problem } from './problem.tsx';

const MOST_CHARACTERS = 256 * 1024;

interface Stretch {
  text: string;
  cursor: string;
  ended: boolean;
  /** Its start is missing. */
  isCut?: boolean;
}

interface Props {
  path: string;
  concerns(change: Change): boolean;
  /** What prints all of it. */
  command: string;
}

export function Transcript({ path, concerns, command }: Props): VNode {
  const { value, error } = useLive<Stretch>(path, concerns, (before) => readOn(path, before));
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
          This is the end of a long transcript. Where it ran, see all of it with <code>{command}</code>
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
  const next = await api<Stretch>('GET', before ? `${path}?cursor=${before.cursor}` : path);
  const text = (before?.text ?? '') + next.text;
  const isCut = before ? before.isCut || text.length > MOST_CHARACTERS : next.cursor !== `0-${new Blob([text]).size}`;
  const stretch = { ...next, text: text.slice(-MOST_CHARACTERS), isCut };
  // A long answer may have been cut short by the board's limit, and no event would ask for the rest.
  return next.text.length > MOST_CHARACTERS / 8 ? readOn(path, stretch) : stretch;
}
