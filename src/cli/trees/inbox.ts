import type { CommandTree } from '../commands.ts';

export const INBOX_COMMANDS: CommandTree = {
  inbox: {
    summary: "Answer agents' questions and permission requests, and read notices",
    load: () => import('../inbox/inbox.ts'),
  },
};
