import type { CommandTree } from '../commands.ts';

export const WORKSPACES_COMMANDS: CommandTree = {};
