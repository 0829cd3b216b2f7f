import type { CommandTree } from '../commands.ts';

export const SETUP_COMMANDS: CommandTree = {};
