import type { Store } from './store.ts';

/** One small JSON value that outlives the process, such as a repository's choice of sandbox. */
export interface Memory<Value> {
  read(): Value | undefined;
  write(value: Value): void;
  forget(): void;
}

export function memory<Value>(store: Store, ...path: string[]): Memory<Value> {
  const key = JSON.stringify(path);
  return {
    read() {
      const row = store.get<{ value: string }>('SELECT value FROM memory WHERE key = ?', key);
      return row && (JSON.parse(row.value) as Value);
    },
    write: (value) => void store.run('REPLACE INTO memory VALUES (?, ?)', key, JSON.stringify(value)),
    forget: () => void store.run('DELETE FROM memory WHERE key = ?', key),
  };
}
