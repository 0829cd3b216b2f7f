// The Python `vp` shares our config files.
import { readBoolean } from './values.ts';

// Listed so that none is taken for a misspelling of ours.
const KEYS = new RegExp(
  '^(version|auto_(pull|clean|remove)|log_level|no_color|aliases|llm|logging|proxy|board\\.push' +
    '|agents\\..+\\.(enabled|auto_pull|ports|acp_command))$',
);

export function isPythonKey(path: string[]): boolean {
  return KEYS.test(path.join('.'));
}

/** The Python tool writes these into files unasked. Taken as choices, they would force a container. */
export function isPythonDefault(path: string[], value: unknown, siblings: Record<string, unknown>): boolean {
  if (path.join('.') === 'network') return value === 'vibepod-network';
  const images = [`vibepod/${path[1]}`, `nezhar/${path[1]}-cli`, `nezhar/${path[1]}-container`];
  return path[2] === 'image' && !siblings.command && images.some((image) => value === `${image}:latest`);
}

/** Whether a `proxy` section keeps agents from some hosts, which we would not do. */
export function restrictsTraffic(proxy: unknown): boolean {
  const { enabled, filter } = (proxy ?? {}) as { enabled?: unknown; filter?: { mode?: unknown; deny?: unknown[] } };
  if (readBoolean(String(enabled)) === false) return false;
  const mode = String(filter?.mode ?? 'open').toLowerCase();
  return mode === 'deny' ? Boolean(filter?.deny?.length) : mode !== 'open';
}
