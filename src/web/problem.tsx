import type { VNode } from 'preact';

export function Problem({ error }: { error: Error | undefined }): VNode | null {
  if (!error) return null;
  return (
    <p class="notice bad" role="alert">
      {error.message}
    </p>
  );
}
