import { useLayoutEffect, useState } from 'preact/hooks';
import type { Change } from '../../board/board.ts';
import { api } from './api.ts';
import { onChange } from './changes.ts';

export interface Live<Value> {
  value?: Value;
  error?: Error;
}

/** `changes` is undefined when anything may have changed. */
type Read<Value> = (before: Value | undefined, changes: Change[] | undefined) => Promise<Value>;

/** A value that is read again after each change that concerns it, one read at a time. `id` names what is read. */
export function useLive<Value>(id: string, concerns: (change: Change) => boolean, read: Read<Value>): Live<Value> {
  const [state, setState] = useState<Live<Value> & { id?: string }>({});
  useLayoutEffect(() => {
    let value: Value | undefined;
    let waiting: (Change | undefined)[] = [];
    let [isReading, hasFailed, hasEnded] = [false, false, false];
    async function refresh(change?: Change): Promise<void> {
      if (change && !concerns(change)) return;
      waiting.push(change);
      if (isReading) return;
      isReading = true;
      while (waiting.length > 0 && !hasEnded) {
        const changes = !hasFailed && waiting.every((each) => each !== undefined) ? waiting : undefined;
        waiting = [];
        let error: Error | undefined;
        try {
          value = await read(value, changes);
        } catch (failure) {
          error = failure as Error;
        }
        hasFailed = error !== undefined;
        if (!hasEnded) setState({ id, value, error });
      }
      isReading = false;
    }
    const stop = onChange(refresh);
    void refresh();
    return () => {
      hasEnded = true;
      stop();
    };
  }, [id]);
  return state.id === id ? state : {};
}

export function useRoute<Value>(path: string, concerns: (change: Change) => boolean): Live<Value> {
  return useLive<Value>(path, concerns, () => api('GET', path));
}

export function about(key: string, ...kinds: Change['kind'][]): (change: Change) => boolean {
  return ({ kind, taskKey = key }) => kinds.includes(kind) && taskKey === key;
}
