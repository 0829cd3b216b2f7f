import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { COLUMN_NAMES, type Project, type Worker } from '../../board/records.ts';
import { State } from '../board/tile.tsx';
import type { BoardCard, BoardTask } from '../data/api.ts';
import { readDraft } from '../data/draft.ts';
import { about, useRoute } from '../data/live.ts';
import { Problem } from '../problem.tsx';
import { Sheet } from '../sheet.tsx';
import { Controls } from './controls.tsx';
import { DiffView } from './diff-view.tsx';
import { Editor } from './editor.tsx';
import { History } from './history.tsx';
import { Overview } from './overview.tsx';
import { Transcripts } from './transcripts.tsx';

const VIEWS = ['Overview', 'Diff', 'Transcript', 'History', 'Edit'] as const;

interface Props {
  card: BoardCard;
  cards: BoardCard[];
  project: Project;
  workers: Worker[];
  notice: ComponentChildren;
  onClose(): void;
}

export function CardSheet({ card, cards, project, workers, notice, onClose }: Props): VNode {
  const { value, error } = useRoute<{ item: BoardTask }>(`ideas/${card.ideaId}`, about(card.key, 'cards'));
  const [view, setView] = useState<(typeof VIEWS)[number]>(() => {
    if (readDraft(`edit ${card.ideaId}`)) return 'Edit';
    return card.claimedAt ? 'Transcript' : 'Overview';
  });
  const task = value?.item;
  const above = (
    <>
      <span class="key">{card.key}</span>
      <span>{COLUMN_NAMES[card.column]}</span>
      <State card={card} worker={workers.find(({ taskKey }) => taskKey === card.key)} />
    </>
  );
  return (
    <Sheet title={card.title} above={above} onClose={onClose}>
      <div class="controls">
        {notice || <Problem error={error} />}
        <Controls card={card} />
      </div>
      <nav class="views" aria-label="Views of the card">
        {VIEWS.map((name) => (
          <button type="button" key={name} aria-current={name === view} onClick={() => setView(name)}>
            {name}
          </button>
        ))}
      </nav>
      {view === 'Overview' && task && <Overview card={card} task={task} cards={cards} />}
      {view === 'Diff' && <DiffView key={card.headSha} card={card} />}
      {view === 'Transcript' && <Transcripts card={card} />}
      {view === 'History' && <History card={card} />}
      {view === 'Edit' && task && (
        <Editor project={project} cards={cards} task={task} onDone={() => setView('Overview')} />
      )}
    </Sheet>
  );
}
