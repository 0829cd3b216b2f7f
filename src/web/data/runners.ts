import { useRef } from 'preact/hooks';
import type { Change } from '../../board/board.ts';
import { type Machine, newOrderId } from '../../board/runners/records.ts';
import { api } from './api.ts';
import { type Live, useRoute } from './live.ts';

/** Any change in the console but a transcript's growth. */
export function isNews({ kind, run }: Change): boolean {
  return kind === 'runners' && run === undefined;
}

export function useMachines(projectId: string): Live<{ items: Machine[] }> {
  return useRoute(`machines?projectId=${projectId}`, isNews);
}

/** Gives an order. If its reply was lost, giving the same one again uses the same id, and so adds nothing. */
export function useOrders(): <Item>(path: string, order: object) => Promise<Item> {
  const unanswered = useRef<{ what: string; id: string }>(undefined);
  return async <Item>(path: string, order: object) => {
    const what = JSON.stringify([path, order]);
    const id = unanswered.current?.what === what ? unanswered.current.id : newOrderId();
    unanswered.current = { what, id };
    const { item } = await api<{ item: Item }>('POST', path, { ...order, id });
    unanswered.current = undefined;
    return item;
  };
}
