import { useEffect } from 'preact/hooks';
import type { Project } from '../../board/records.ts';
import type { Listing } from '../../board/requests.ts';
import { announce } from '../data/changes.ts';
import { type Live, useRoute } from '../data/live.ts';

const SOONEST_LOOK_MS = 5000;

export function useRequests(project: Project): Live<Listing> {
  const live = useRoute<Listing>(`requests?projectId=${project.id}`, ({ kind }) => kind === 'inbox');
  // No event tells of a machine that falls silent.
  useEffect(() => {
    const lapses = live.value?.items.flatMap(({ aliveUntil }) => (aliveUntil ? Date.parse(aliveUntil) : [])) ?? [];
    if (lapses.length === 0) return;
    const timer = setTimeout(announce, Math.max(Math.min(...lapses) - Date.now(), SOONEST_LOOK_MS), { kind: 'inbox' });
    return () => clearTimeout(timer);
  }, [live.value]);
  return live;
}

/** How many runs are held up for a person. */
export function useWaitingCount(project: Project): number {
  return useRequests(project).value?.items.filter(({ status }) => status === 'waiting').length ?? 0;
}
