// Patches of hand-offs that did not apply. Each lies beside its checkout until somebody deletes it.
import { existsSync, writeFileSync } from 'node:fs';
import type { Mount } from '../../config/config.ts';
import { type Memory, memory } from '../../store/memory.ts';
import type { Store } from '../../store/store.ts';

interface Rejected {
  file: string;
  branch: string;
}

export interface WaitingPatches {
  /** The branch of the newest. */
  branch: string;
  briefing: string;
  /** They show each patch to the run, at its own path. */
  mounts: Mount[];
  /** A run on this branch has been told, and later ones need not be. */
  told(branch: string): void;
}

export function keepRejected(
  store: Store,
  root: string,
  { id, branch }: { id: string; branch: string },
  patch: Buffer,
): string {
  // The id is the board's word, and must not choose a folder.
  const file = `${root}.handoff-${id.replace(/\W/g, '')}.patch`;
  writeFileSync(file, patch, { mode: 0o600, flush: true });
  const known = rejectedAt(store, root);
  known.write([...(known.read() ?? []).filter((entry) => entry.file !== file), { file, branch }]);
  return file;
}

export function waitingPatches(store: Store, root: string): WaitingPatches | undefined {
  const known = rejectedAt(store, root);
  const waiting = (known.read() ?? []).filter(({ file }) => existsSync(file));
  const newest = waiting.at(-1);
  if (!newest) return undefined;
  return {
    branch: newest.branch,
    briefing: waiting.map(howToApply).join('\n\n'),
    mounts: waiting.map(({ file }) => ({ source: file, target: file, writable: false })),
    told: (branch) => known.write(waiting.filter((entry) => entry.branch !== branch)),
  };
}

export function howToApply({ file, branch }: Rejected): string {
  const word = /^[\w./-]+$/.test(file) ? file : `'${file.replaceAll("'", "'\\''")}'`;
  return (
    `Uncommitted work on ${branch} was handed off from another checkout, and did not apply here. It is in ${file}. ` +
    `On that branch, apply it with this command and resolve the conflicts:\n  git apply --3way --whitespace=nowarn ${word}`
  );
}

function rejectedAt(store: Store, root: string): Memory<Rejected[]> {
  return memory(store, 'rejected-patches', root);
}
