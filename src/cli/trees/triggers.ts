import type { CommandTree } from '../commands.ts';

export const TRIGGERS_COMMANDS: CommandTree = {};
