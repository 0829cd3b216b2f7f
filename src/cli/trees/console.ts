import type { CommandTree } from '../commands.ts';

export const CONSOLE_COMMANDS: CommandTree = {};
