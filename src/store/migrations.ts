import { BOARD_TABLES } from './schema/board.ts';
import { ENGINE_TABLES } from './schema/engine.ts';
import { PRESET_TABLES } from './schema/presets.ts';
import { REQUEST_TABLES } from './schema/requests.ts';
import { RUNNER_TABLES } from './schema/runners.ts';
import { SERVING_TABLES } from './schema/serving.ts';
import { TRIGGER_TABLES } from './schema/triggers.ts';
import { WORKSPACE_TABLES } from './schema/workspaces.ts';

const FORMAT_1 = [
  BOARD_TABLES,
  ENGINE_TABLES,
  SERVING_TABLES,
  PRESET_TABLES,
  REQUEST_TABLES,
  TRIGGER_TABLES,
  WORKSPACE_TABLES,
  RUNNER_TABLES,
];

/** Entry N takes the store from format N to N + 1. A released entry never changes: add another. */
export const MIGRATIONS: readonly string[] = [FORMAT_1.join('')];
