import type { CommandTree } from '../commands.ts';

export const INBOX_COMMANDS: CommandTree = {};
