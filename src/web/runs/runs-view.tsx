import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { isLive, type MachineRun } from '../../board/runners/records.ts';
import { count } from '../../text/plain.ts';
import { useRoute } from '../data/live.ts';
import { isNews, useMachines } from '../data/runners.ts';
import { Frame, type View } from '../frame.tsx';
import { NoMachine } from '../machines/no-machine.tsx';
import { Sheet } from '../sheet.tsx';
import { NewRun } from './new-run.tsx';
import { RunSheet } from './run-sheet.tsx';
import { RunFacts, STATUSES, Status } from './status.tsx';

const MOST_RUNS = 200;
const KINDS = ['All', 'Sessions', 'Background'] as const;

export function RunsView(view: View): VNode {
  const { project, place, lost } = view;
  const { value, error } = useRoute<{ items: MachineRun[] }>(`runs?projectId=${project.id}&limit=${MOST_RUNS}`, isNews);
  const machines = useMachines(project.id).value?.items;
  const [kind, setKind] = useState<(typeof KINDS)[number]>('All');
  const [search, setSearch] = useState('');
  const [, , opened] = place.split('/');
  const home = `#${project.key}/runs`;
  const close = (): void => location.replace(home);
  const runs = value?.items ?? [];
  const visible = new Set(machines?.flatMap(({ sessions }) => sessions.map(({ id }) => id)));
  const isSession = ({ orderedBy, sessionId = '' }: MachineRun): boolean =>
    Boolean(orderedBy) || visible.has(sessionId);
  const threads = matching(threadsOf(runs), search).filter(
    (thread) => kind === 'All' || thread.some(isSession) === (kind === 'Sessions'),
  );
  const start = (
    <a class="button primary" href={`${home}/new`}>
      New run
    </a>
  );
  return (
    <>
      <Frame {...view} buttons={start} error={error}>
        {value && machines && (
          <div class="sheaf">
            <div class="overview">
              <h1>{headline(runs)}</h1>
              <fieldset class="row" aria-label="Show">
                {KINDS.map((name) => (
                  <button type="button" key={name} aria-pressed={name === kind} onClick={() => setKind(name)}>
                    {name}
                  </button>
                ))}
              </fieldset>
              <input
                type="search"
                aria-label="Filter runs"
                placeholder="Filter runs"
                value={search}
                onInput={(event) => setSearch(event.currentTarget.value)}
              />
            </div>
            {machines.length === 0 && <NoMachine project={project} />}
            {threads.length === 0 && machines.length > 0 && (
              <p class="muted">
                {runs.length > 0
                  ? 'No run matches.'
                  : 'A run gives an agent a prompt in one of your checkouts, with no card.'}
              </p>
            )}
            <ul class="runs" aria-label="Runs">
              {threads.map((thread) => (
                <Thread key={thread.at(-1)?.id} runs={thread} home={home} isBackground={!thread.some(isSession)} />
              ))}
            </ul>
            {runs.length >= MOST_RUNS && (
              <p class="muted">
                These are the newest. For more, run <code>vp console runs --limit 1000</code>
              </p>
            )}
          </div>
        )}
      </Frame>
      {opened === 'new' && machines && (
        <Sheet title="New run" onClose={close}>
          <NewRun project={project} machines={machines} notice={lost} />
        </Sheet>
      )}
      {opened && opened !== 'new' && machines && (
        <RunSheet key={opened} id={opened} project={project} machines={machines} notice={lost} onClose={close} />
      )}
    </>
  );
}

/** A session is named by its first prompt, and shown in the state of its oldest live run, or else its newest. */
function Thread({ runs, home, isBackground }: { runs: MachineRun[]; home: string; isBackground: boolean }): VNode {
  const run = (runs.findLast(isLive) ?? runs[0]) as MachineRun;
  return (
    <li>
      <a class="tile" href={`${home}/${run.id}`}>
        <span class="lead">
          <span class={`dot ${STATUSES[run.status].tone}`} />
          <span class="title" dir="auto">
            {runs.at(-1)?.prompt}
          </span>
          <Status run={run} />
        </span>
        <span class="facts">
          <RunFacts run={run} />
          {runs.length > 1 && <span>{count(runs.length, 'message')}</span>}
          {isBackground && <span class="pill">Background</span>}
        </span>
        {run.detail && (
          <span class="note" dir="auto">
            {run.detail}
          </span>
        )}
      </a>
    </li>
  );
}

/** Each session's runs together, and the live sessions first. */
function threadsOf(runs: MachineRun[]): MachineRun[][] {
  const threads = [...Map.groupBy(runs, ({ id, sessionId }) => sessionId ?? id).values()];
  return threads.sort((a, b) => Number(b.some(isLive)) - Number(a.some(isLive)));
}

function matching(threads: MachineRun[][], search: string): MachineRun[][] {
  const words = search.toLowerCase().split(/\s+/);
  return threads.filter((runs) => {
    const facts = runs.flatMap((run) => [run.id, run.prompt, run.agent, run.machine, run.branch, run.status]);
    const text = facts.join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

function headline(runs: MachineRun[]): string {
  if (runs.length === 0) return 'No runs yet';
  const parts = Object.entries({ waiting: 'waiting for you', running: 'running', queued: 'queued' }).map(
    ([status, words]) => {
      const amount = runs.filter((run) => run.status === status).length;
      return amount && `${amount} ${words}`;
    },
  );
  return parts.filter(Boolean).join(', ') || 'Nothing is running';
}
