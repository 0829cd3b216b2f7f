import { gitStream } from './git.ts';

export interface DiffSource {
  gitDir: string;
  base: string;
  head: string;
}

export interface Diff {
  text: string;
  truncated: boolean;
}

const MOST_CHARACTERS = 300_000;

/** The start of the unified diff of what `head` adds to `base`. Git is stopped there, however large the rest is. */
export async function readDiff({ gitDir, base, head }: DiffSource): Promise<Diff> {
  const args = ['diff-tree', '-p', '-M', '--no-color', '--no-ext-diff', '--no-textconv', '--merge-base', base, head];
  let text = '';
  for await (const chunk of gitStream(args, { gitDir, config: { 'core.quotePath': 'false' } })) {
    text += chunk;
    if (text.length > MOST_CHARACTERS)
      return { text: text.slice(0, text.lastIndexOf('\n', MOST_CHARACTERS) + 1), truncated: true };
  }
  return { text, truncated: false };
}
