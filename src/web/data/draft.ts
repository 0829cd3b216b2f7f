import { useState } from 'preact/hooks';

/** Typed text, which the browser keeps until it is set to undefined. A component's `name` must not change. */
export function useDraft<Value>(name: string): [Value | undefined, (value: Value | undefined) => void] {
  const [draft, setDraft] = useState<Value | undefined>(() => readDraft(name));
  return [
    draft,
    (value) => {
      setDraft(value);
      writeDraft(name, value);
    },
  ];
}

export function writeDraft(name: string, value: unknown): void {
  if (value === undefined) localStorage.removeItem(name);
  else localStorage.setItem(name, JSON.stringify(value));
}

export function readDraft<Value>(name: string): Value | undefined {
  return JSON.parse(localStorage.getItem(name) ?? 'null') ?? undefined;
}
