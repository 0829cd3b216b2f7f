import type { Base } from './base.ts';
import type { Repository } from './checkout.ts';
import { upstreamOf } from './current-base.ts';
import { git, gitStream } from './git.ts';
import { readRef } from './refs.ts';
import { readSettings } from './settings.ts';

export interface Range {
  from: string;
  to: string;
}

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
const DIFF = ['diff-tree', '-r', '--no-color', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];

/** Where `tip` left its base. It may have started from the remote's copy, with commits that the base still lacks. */
export async function forkPoint(repository: Repository, base: Base, tip: string): Promise<string> {
  const upstream = base.ref && upstreamOf(base.ref, await readSettings(repository));
  const copy = upstream && (await readRef(repository, upstream.copy));
  return git(['merge-base', tip, base.commit, ...(copy ? [copy] : [])], { gitDir: repository.gitDir });
}

/** The patch, or with `statWidth` a table of the files, in whole lines that come with their endings. */
export async function* diffLines(
  { gitDir }: Repository,
  { from, to }: Range,
  statWidth?: number,
): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of stream(gitDir, statWidth ? `--stat=${statWidth}` : '--patch', from, to)) {
    const lines = chunk.match(/[^\n]*\n|[^\n]+/g) ?? [];
    lines[0] = rest + (lines[0] ?? '');
    rest = chunk.endsWith('\n') ? '' : (lines.pop() ?? '');
    yield* lines;
  }
}

/** The start of the unified diff of what `head` adds to `base`. Git is stopped there, however large the rest is. */
export async function readDiff({ gitDir, base, head }: DiffSource): Promise<Diff> {
  let text = '';
  for await (const chunk of stream(gitDir, '--patch', '--merge-base', base, head)) {
    text += chunk;
    if (text.length > MOST_CHARACTERS)
      return { text: text.slice(0, text.lastIndexOf('\n', MOST_CHARACTERS) + 1), truncated: true };
  }
  return { text, truncated: false };
}

/** Whether anything at or under a top-level name differs, in any letter case. */
export async function touches({ gitDir }: Repository, { from, to }: Range, name: string): Promise<boolean> {
  return (await git([...DIFF, '--name-only', from, to, '--', `:(top,icase)${name}`], { gitDir })) !== '';
}

function stream(gitDir: string, ...args: string[]): AsyncIterable<string> {
  return gitStream([...DIFF, '--find-renames', ...args], { gitDir, config: { 'core.quotePath': 'false' } });
}
