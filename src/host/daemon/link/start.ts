import { embeddedBoard } from '../../../board/embedded/embedded-board.ts';
import { openBoard } from '../../board.ts';
import type { DaemonContext, Duty } from '../context.ts';
import { Link } from './link.ts';

/** Connects the daemon to the console of its own store's board, and of the served board that its config names. */
export async function startLink(context: DaemonContext): Promise<Duty> {
  const { config, store } = context;
  const links = [new Link(context, embeddedBoard(store))];
  if (config.board.url && config.board.token) links.push(new Link(context, await openBoard(config.board, store)));
  return {
    busy: () => links.some((link) => link.busy()),
    close: async () => void (await Promise.all(links.map((link) => link.close()))),
  };
}
