import type { CommandTree } from '../commands.ts';

export const AGENTS_COMMANDS: CommandTree = {};
