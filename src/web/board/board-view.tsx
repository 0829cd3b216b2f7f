import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Automation, Worker } from '../../board/records.ts';
import { count } from '../../text/plain.ts';
import { CardSheet } from '../card/card-sheet.tsx';
import { Editor } from '../card/editor.tsx';
import { useAction } from '../data/action.ts';
import { api, type BoardCard } from '../data/api.ts';
import { needsPerson, useCards } from '../data/cards.ts';
import { useRoute } from '../data/live.ts';
import { Frame, type View } from '../frame.tsx';
import { useRequests } from '../inbox/requests.ts';
import { Problem } from '../problem.tsx';
import { Sheet } from '../sheet.tsx';
import { Columns } from './columns.tsx';
import { Workers } from './workers.tsx';

export function BoardView(view: View): VNode {
  const { project, place, lost } = view;
  const { value: cards, error } = useCards(project.id);
  const crew = useRoute<{ items: Worker[]; automation: Automation }>(
    `workers?projectId=${project.id}`,
    ({ kind }) => kind === 'workers' || kind === 'controls',
  );
  const action = useAction();
  const [search, setSearch] = useState('');
  const [onlyMine, setOnlyMine] = useState(false);
  const { items: workers = [], automation } = crew.value ?? {};
  const waiting = cards?.filter(needsPerson) ?? [];
  // A card that was parked with its question is among those that wait.
  const requests = useRequests(project).value?.items.filter(({ status, taskKey }) => status !== 'parked' || !taskKey);
  const opened = cards?.find(({ key }) => key === place);
  const close = (): void => location.replace(`#${project.key}`);
  const automate = (verb: string) => () =>
    action.run(() => api('POST', `projects/${project.id}/automation/${verb}`, {}));

  const buttons = (
    <>
      {automation?.paused === false && (
        <button type="button" onClick={automate('pause')}>
          Pause
        </button>
      )}
      <a class="button primary" href={`#${project.key}-new`}>
        Add card
      </a>
    </>
  );
  return (
    <>
      <Frame {...view} buttons={buttons} waiting={waiting.length} error={error ?? crew.error}>
        <Problem error={action.error} />
        {automation?.paused && (
          <div class="notice warn row" role="status">
            <span>
              <b>Paused.</b> Workers finish their cards and take no more. {automation.reason}
            </span>
            <button type="button" onClick={automate('resume')}>
              Resume
            </button>
          </div>
        )}
        {cards && (
          <>
            <div class="overview">
              <h1>{headline(cards, waiting, requests?.length ?? 0)}</h1>
              <button type="button" aria-pressed={onlyMine} onClick={() => setOnlyMine(!onlyMine)}>
                Needs me
              </button>
              <input
                type="search"
                aria-label="Filter cards"
                placeholder="Filter by title, key or label"
                value={search}
                onInput={(event) => setSearch(event.currentTarget.value)}
              />
            </div>
            {crew.value && <Workers project={project} workers={workers} run={action.run} />}
            <Columns cards={matching(onlyMine ? waiting : cards, search)} workers={workers} run={action.run} />
          </>
        )}
      </Frame>
      {opened && cards && (
        <CardSheet
          key={opened.id}
          card={opened}
          cards={cards}
          project={project}
          workers={workers}
          notice={lost}
          onClose={close}
        />
      )}
      {cards && !opened && /-\d+$/.test(place) && (
        <Sheet title={`${place} is not on the board`} onClose={close}>
          <p class="pane muted">It may have been deleted, or taken off the board.</p>
        </Sheet>
      )}
      {cards && place === `${project.key}-new` && (
        <Sheet title="New card" onClose={close}>
          <Editor project={project} cards={cards} onDone={close} />
        </Sheet>
      )}
    </>
  );
}

function headline(cards: BoardCard[], waiting: BoardCard[], requests: number): string {
  const questions = waiting.filter(({ question }) => question).length;
  const toReview = waiting.filter(({ blockedReason }) => !blockedReason).length;
  const blocked = waiting.length - questions - toReview;
  const parts = [
    toReview && `${count(toReview, 'card')} to review`,
    questions && count(questions, 'question'),
    blocked && `${blocked} blocked`,
    requests && `${requests} in the inbox`,
  ];
  return parts.filter(Boolean).join(', ') || (cards.length === 0 ? 'Add a card to begin' : 'Nothing needs you');
}

function matching(cards: BoardCard[], search: string): BoardCard[] {
  const words = search.toLowerCase().split(/\s+/);
  return cards.filter(({ key, title, labels }) => {
    const text = [key, title, ...labels].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
