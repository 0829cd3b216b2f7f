import { answersTo, askedNotice, type Deciders, decide, NOBODY_TO_ASK, type ToolUse } from '../approvals.ts';
import { type Fields, fields, text } from '../json-lines.ts';
import { unwrapped } from './command.ts';

export interface Asking extends Deciders {
  /** The files of an edit, which its approval names only by the item's id. */
  filesOf(itemId: string): string;
  /** Codex's refusals have no room for a reason, so a person's is sent after one. */
  explain(message: string): void;
}

/** The result for one of Codex's requests. Undefined for a kind that we do not serve. */
export async function answerRequest(asking: Asking, method: string, params: Fields): Promise<Fields | undefined> {
  async function allows(use: ToolUse): Promise<boolean> {
    const verdict = await decide(asking, use);
    if (!verdict.allow && asking.person?.permit) asking.explain(verdict.message);
    return verdict.allow;
  }
  const decision = async (tool: string, detail: string): Promise<Fields> => ({
    decision: (await allows({ tool, detail, confined: true })) ? 'accept' : 'decline',
  });

  switch (method) {
    case 'item/commandExecution/requestApproval':
      return decision('Bash', unwrapped(text(params.command)));
    case 'item/fileChange/requestApproval':
      return decision('Edit', asking.filesOf(text(params.itemId)));
    case 'item/permissions/requestApproval': {
      const use = { tool: 'Permissions', detail: JSON.stringify(fields(params.permissions)), confined: true };
      return { permissions: (await allows(use)) ? params.permissions : {}, scope: 'turn' };
    }
    case 'item/tool/requestUserInput': {
      const given = await answersTo(asking, params.questions);
      const answers = given.map(([{ id }, answer = NOBODY_TO_ASK]) => [text(id), { answers: [answer] }]);
      return { answers: Object.fromEntries(answers) };
    }
    case 'mcpServer/elicitation/request': {
      const { codex_approval_kind, tool_name, tool_params } = fields(params._meta);
      if (!codex_approval_kind) {
        asking.tell(askedNotice([{ question: params.message }]));
        return { action: 'decline' };
      }
      const name = text(tool_name) || /tool "([^"]+)"/.exec(text(params.message))?.[1] || 'tool';
      const use = { tool: `mcp__${text(params.serverName)}__${name}`, detail: JSON.stringify(fields(tool_params)) };
      return (await allows({ ...use, confined: false })) ? { action: 'accept', content: {} } : { action: 'decline' };
    }
    default:
      return undefined;
  }
}
