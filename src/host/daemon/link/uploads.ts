import { existsSync, type FSWatcher, mkdirSync, watch } from 'node:fs';
import { isBoardError } from '../../../board/board.ts';
import type { Piece } from '../../../board/runners/link.ts';
import { transcriptFolder } from '../../../runs/transcript.ts';
import { readWindow } from '../../../runs/window.ts';
import type { Store } from '../../../store/store.ts';

const GATHER_MS = 100;

type Send = (run: string, piece: Omit<Piece, 'key'>) => Promise<string>;

/** Copies transcripts to a board. The board says how far it has each, so nothing need be remembered across a crash. */
export class Uploads {
  readonly #store: Store;
  readonly #send: Send;
  readonly #wake: () => void;
  readonly #open = new Map<string, { cursor: string; watcher: FSWatcher }>();
  #timer: NodeJS.Timeout | undefined;

  constructor(store: Store, send: Send, wake: () => void) {
    this.#store = store;
    this.#send = send;
    this.#wake = wake;
  }

  /** Sends one piece, and tells whether the board now has all that there is. */
  async advance(id: string, runId: string): Promise<boolean> {
    const folder = transcriptFolder(this.#store, runId);
    if (!this.#open.has(runId)) {
      mkdirSync(folder, { recursive: true });
      this.#open.set(runId, { cursor: '0-0', watcher: watch(folder, this.#grown).on('error', this.#grown) });
    }
    const upload = this.#open.get(runId);
    if (!upload || !existsSync(folder)) return true;
    const { text, cursor: to, atEnd } = readWindow(folder, upload.cursor);
    if (!text) return true;
    try {
      upload.cursor = await this.#send(id, { from: upload.cursor, to, text });
    } catch (error) {
      if (isBoardError(error, 'not-found')) return true;
      throw error;
    }
    if (atEnd && upload.cursor === to) return true;
    this.#wake();
    return false;
  }

  keepOnly(runIds: string[]): void {
    for (const [runId, { watcher }] of this.#open) {
      if (runIds.includes(runId)) continue;
      watcher.close();
      this.#open.delete(runId);
    }
  }

  readonly #grown = (): void => {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#wake();
    }, GATHER_MS).unref();
  };
}
