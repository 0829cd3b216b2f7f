import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { count } from '../../text/plain.ts';
import { type BoardCard, isMissing } from '../data/api.ts';
import { about, useRoute } from '../data/live.ts';
import { Problem } from '../problem.tsx';
import { type FilePatch, type Line, readPatch } from './patch.ts';

/** Files start folded once so many lines are drawn. */
const MOST_UNFOLDED_LINES = 2000;

export function DiffView({ card }: { card: BoardCard }): VNode {
  // A remote worker's upload is announced as a transcript.
  const { value, error } = useRoute<{ text: string; truncated: boolean }>(
    `ideas/${card.ideaId}/diff`,
    about(card.key, 'cards', 'transcript'),
  );
  const files = useMemo(() => readPatch(value?.text ?? ''), [value?.text]);
  const command = <code>vp board diff {card.key}</code>;
  if (isMissing(error)) {
    return (
      <p class="pane muted">
        <span>
          {card.headSha ? (
            <>The board has no diff of this commit. Where the repository is, run {command}</>
          ) : (
            'There is a diff once a worker has handed the card over.'
          )}
        </span>
      </p>
    );
  }
  return (
    <div class="pane">
      <Problem error={error} />
      {value && (
        <p class="facts">
          <span>{count(files.length, 'file')}</span>
          <Tally lines={files.flatMap(({ lines }) => lines)} />
          <code>{card.headSha?.slice(0, 7)}</code>
        </p>
      )}
      {value?.truncated && (
        <p class="notice warn">This is only the start of a large diff. For all of it, run {command}</p>
      )}
      <FileDiffs files={files} />
    </div>
  );
}

export function FileDiffs({ files }: { files: FilePatch[] }): VNode {
  let drawn = 0;
  return (
    <>
      {files.map((file, index) => {
        drawn += file.lines.length;
        return <FileDiff key={index} file={file} startsOpen={drawn <= MOST_UNFOLDED_LINES} />;
      })}
    </>
  );
}

function FileDiff({ file, startsOpen }: { file: FilePatch; startsOpen: boolean }): VNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class="file" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{file.name}</b> <Tally lines={file.lines} />
      </summary>
      {isOpen &&
        file.lines.map(({ kind, text, number }, index) => (
          <div key={index} class={`line ${kind}`} data-number={number}>
            {text}
          </div>
        ))}
    </details>
  );
}

function Tally({ lines }: { lines: Line[] }): VNode {
  const of = (wanted: Line['kind']): number => lines.filter(({ kind }) => kind === wanted).length;
  return (
    <span class="tally">
      <ins>+{of('added')}</ins> <del>−{of('removed')}</del>
    </span>
  );
}
