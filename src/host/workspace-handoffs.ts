import type { Board } from '../board/board.ts';
import { isEmbedded } from '../board/embedded/embedded-board.ts';
import { embeddedHandoffs } from '../board/embedded/handoffs.ts';
import type { Handoffs } from '../board/handoffs.ts';
import { remoteHandoffs } from '../board/remote/handoffs.ts';
import { UserError } from '../errors.ts';
import type { Store } from '../store/store.ts';

export async function openHandoffs(board: Board, store: Store, projectId: string): Promise<Handoffs> {
  if (isEmbedded(board)) return embeddedHandoffs(store, projectId);
  if (board.served && (await board.features()).extensions?.includes('handoffs')) {
    return remoteHandoffs(board.served.http, projectId);
  }
  throw new UserError(
    `The board at ${board.id} cannot store hand-offs; one that \`vp board serve\` serves can. ` +
      'Use `vp workspace commit`, and push the branch.',
  );
}
