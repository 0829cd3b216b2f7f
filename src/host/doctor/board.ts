import { type Board, isBoardError } from '../../board/board.ts';
import type { Config } from '../../config/config.ts';
import { messageOf } from '../../errors.ts';
import type { Store } from '../../store/store.ts';
import { openBoard } from '../board.ts';
import { attempt, type Finding, failed, ok, skipped } from './finding.ts';

/** Only reads, so it cannot tell whether the token may write. */
export async function checkBoard(address: Config['board'], store: Store): Promise<Finding[]> {
  const { value: board, problem } = await attempt(() => openBoard(address, store));
  if (problem !== undefined) {
    return address.url && !address.token
      ? [skipped('board', 'It needs a token'), failed('token', problem)]
      : [failed('board', problem), skipped('token', 'It needs the board')];
  }
  try {
    return address.url
      ? await askRemote(board)
      : [ok('board', 'The embedded board'), skipped('token', 'It needs none')];
  } finally {
    await board.close();
  }
}

async function askRemote(board: Board): Promise<Finding[]> {
  const reached = ok('board', board.id);
  try {
    const keys = (await board.projects()).map(({ key }) => key);
    if (keys.length > 0) return [reached, ok('token', `It covers ${keys.join(', ')}`)];
    return [reached, failed('token', 'It covers no project. Give it one on the board.')];
  } catch (error) {
    if (isBoardError(error, 'unauthorized') || isBoardError(error, 'forbidden'))
      return [reached, failed('token', messageOf(error))];
    return [failed('board', messageOf(error)), skipped('token', 'It needs the board')];
  }
}
