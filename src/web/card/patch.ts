import { visible } from '../../text/plain.ts';

export interface Line {
  kind: 'added' | 'removed' | 'same' | 'about';
  text: string;
  /** In the new file or, for a removed line, in the old. */
  number?: number;
}

export interface FilePatch {
  name: string;
  lines: Line[];
}

/** Git's patch, by file. No line of a file is left out, and characters that could hide text are spelled out. */
export function readPatch(patch: string): FilePatch[] {
  const files: FilePatch[] = [];
  let next: { before: number; after: number } | undefined;
  for (const text of visible(patch).split('\n')) {
    const lines = files.at(-1)?.lines ?? [];
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (text.startsWith('diff --git ')) {
      files.push({ name: nameIn(text.slice('diff --git '.length)), lines: [] });
      next = undefined;
    } else if (hunk) {
      next = { before: Number(hunk[1]), after: Number(hunk[2]) };
      lines.push({ kind: 'about', text });
    } else if (next && text[0] === '+') lines.push({ kind: 'added', text, number: next.after++ });
    else if (next && text[0] === '-') lines.push({ kind: 'removed', text, number: next.before++ });
    else if (next && text[0] === ' ') {
      next.before++;
      lines.push({ kind: 'same', text, number: next.after++ });
    } else if (!/^(index |--- |\+\+\+ |$)/.test(text)) lines.push({ kind: 'about', text });
  }
  return files;
}

function nameIn(paths: string): string {
  return /^a\/(.*) b\/\1$/s.exec(paths)?.[1] ?? paths.replace(/^a\/(.*) b\//s, '$1 → ');
}
