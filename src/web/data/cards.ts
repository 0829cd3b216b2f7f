import { api, type BoardCard, isMissing } from './api.ts';
import { type Live, useLive } from './live.ts';

/** Up to so many changed cards are read one by one, rather than with the whole board. */
const MOST_SINGLY = 4;

export function useCards(projectId: string): Live<BoardCard[]> {
  return useLive<BoardCard[]>(
    projectId,
    ({ kind }) => kind === 'cards',
    async (before, changes) => {
      const keys = [...new Set(changes?.map(({ taskKey }) => taskKey))];
      if (before && changes && keys.length <= MOST_SINGLY && keys.every((key) => key !== undefined)) {
        const changed = await Promise.all(keys.map(readCard));
        return [...before.filter(({ key }) => !keys.includes(key)), ...changed.flat()];
      }
      const { columns } = await api<{ columns: Record<string, BoardCard[]> }>('GET', `board?projectId=${projectId}`);
      return Object.values(columns).flat();
    },
  );
}

export function isHandedOver({ column }: BoardCard): boolean {
  return column === 'review' || column === 'pr_ready';
}

export function needsPerson(card: BoardCard): boolean {
  return card.blockedReason !== undefined || (isHandedOver(card) && (card.accept?.status ?? 'failed') === 'failed');
}

async function readCard(key: string): Promise<BoardCard[]> {
  try {
    return [(await api<{ item: BoardCard }>('GET', `board/${key}`)).item];
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}
