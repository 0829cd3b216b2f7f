import { createParser } from 'eventsource-parser';
import { useEffect, useState } from 'preact/hooks';
import type { Change } from '../../board/board.ts';
import { api } from './api.ts';
import { keyHeader } from './session-key.ts';

const RETRY_MS = 1000;

/** Called with nothing when anything may have changed. */
type Listener = (change?: Change) => void;

const listeners = new Set<Listener>();

/** Returns a function that ends it. */
export function onChange(listener: Listener): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function announce(change?: Change): void {
  for (const listener of listeners) listener(change);
}

/** Follows a project's events, and tells whether the connection is lost. */
export function useEvents(projectId: string): boolean {
  const [isLost, setLost] = useState(false);
  useEffect(() => {
    let stream: AbortController | undefined;
    let timer: number | undefined;
    function close(): void {
      stream?.abort();
      clearTimeout(timer);
    }
    async function connect(): Promise<void> {
      close();
      // A browser has six connections to a host, which tabs in the background would use up.
      if (document.hidden) return;
      stream = new AbortController();
      const { signal } = stream;
      await follow(projectId, signal, () => {
        setLost(false);
        announce();
      }).catch(() => {});
      if (signal.aborted) return;
      setLost(true);
      timer = window.setTimeout(connect, RETRY_MS);
      // A stream does not say why it ended. This finds out whether the session has.
      api('GET', 'projects').catch(() => {});
    }
    void connect();
    document.addEventListener('visibilitychange', connect);
    return () => {
      close();
      document.removeEventListener('visibilitychange', connect);
    };
  }, [projectId]);
  return isLost;
}

/** Settles when the stream ends. An EventSource could not send the session's key as a header. */
async function follow(projectId: string, signal: AbortSignal, onOpen: () => void): Promise<void> {
  const { ok, body } = await fetch(`/api/events?projectId=${projectId}`, { headers: keyHeader(), signal });
  if (!ok || !body) return;
  onOpen();
  const parser = createParser({ onEvent: ({ data }) => announce(JSON.parse(data)) });
  await body.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write: (text) => parser.feed(text) }));
}
