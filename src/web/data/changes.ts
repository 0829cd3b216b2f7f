import { useEffect, useState } from 'preact/hooks';
import type { Change } from '../../board/board.ts';
import { api } from './api.ts';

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
    let source: EventSource | undefined;
    let timer: number | undefined;
    function close(): void {
      source?.close();
      clearTimeout(timer);
    }
    function connect(): void {
      close();
      // A browser has six connections to a host, which tabs in the background would use up.
      if (document.hidden) return;
      source = new EventSource(`/api/events?projectId=${projectId}`);
      source.addEventListener('change', ({ data }) => announce(JSON.parse(data)));
      source.onopen = () => {
        setLost(false);
        announce();
      };
      source.onerror = () => {
        close();
        setLost(true);
        timer = window.setTimeout(connect, RETRY_MS);
        // A stream does not say why it failed. This finds out whether the session has ended.
        api('GET', 'projects').catch(() => {});
      };
    }
    connect();
    document.addEventListener('visibilitychange', connect);
    return () => {
      close();
      document.removeEventListener('visibilitychange', connect);
    };
  }, [projectId]);
  return isLost;
}
