import { BOARD_TABLES } from './schema/board.ts';
import { ENGINE_TABLES } from './schema/engine.ts';
import { SERVING_TABLES } from './schema/serving.ts';

/** Entry N takes the store from format N to N + 1. A released entry never changes: add another. */
export const MIGRATIONS: readonly string[] = [BOARD_TABLES + ENGINE_TABLES + SERVING_TABLES];
