import type { AgentEvent } from '../agent.ts';
import { askedNotice, NOBODY_TO_APPROVE, NOBODY_TO_ASK, refusedNotice } from '../approvals.ts';
import { type Fields, fields, list, text } from '../json-lines.ts';

const METHOD_NOT_FOUND = -32601;

/** Every request gets a reply, since Codex waits for one. */
export function answerRequest(
  method: string,
  params: Fields,
  ikwid: boolean,
): { reply: Fields; events?: AgentEvent[] } {
  switch (method) {
    case 'item/commandExecution/requestApproval':
    case 'item/fileChange/requestApproval':
      return { reply: { result: { decision: 'accept' } } };
    case 'item/permissions/requestApproval':
      return { reply: { result: { permissions: params.permissions, scope: 'turn' } } };
    case 'item/tool/requestUserInput': {
      const answers = list(params.questions).map((each) => [text(fields(each).id), { answers: [NOBODY_TO_ASK] }]);
      return { reply: { result: { answers: Object.fromEntries(answers) } }, events: [askedNotice(params.questions)] };
    }
    case 'mcpServer/elicitation/request': {
      const isApproval = Boolean(fields(params._meta).codex_approval_kind);
      if (isApproval && ikwid) return { reply: { result: { action: 'accept', content: {} } } };
      const tool = `a tool of the MCP server ${text(params.serverName)}`;
      const notice = isApproval ? refusedNotice(tool) : askedNotice([{ question: params.message }]);
      return { reply: { result: { action: 'decline' } }, events: [notice] };
    }
    default:
      return { reply: { error: { code: METHOD_NOT_FOUND, message: NOBODY_TO_APPROVE } } };
  }
}
