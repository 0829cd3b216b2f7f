import type { CommandTree } from '../commands.ts';

export const API_COMMANDS: CommandTree = {};
