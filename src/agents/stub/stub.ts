import { UserError } from '../../errors.ts';
import type { Backend, Setup } from '../backend.ts';
import { type ClaudeTurn, converseWithClaude } from '../claude/conversation.ts';
import { answerRequest } from '../claude/requests.ts';
import { plainInvocation } from '../custom.ts';
import { openHistory } from '../home.ts';
import { fields, text } from '../json-lines.ts';
import protocol from './protocol.sh';
import scripts from './scripts.sh';

const SCRIPTS = [
  'report-and-finish',
  'ask-then-finish',
  'permission-then-finish',
  'steer-then-finish',
  'crash',
  'hang',
  'usage-limit',
];
const FEEDBACK = 'The stub wants one more line.';

/** A scripted stand-in for Claude Code, for trying things without spending a run. */
export function stub({ env, ikwid }: Setup): Backend {
  const setting = (name: string): string => (env[name] ?? process.env[name] ?? '').trim();
  const usual = setting('VP_STUB_SCRIPT') || 'report-and-finish';
  if (!SCRIPTS.includes(usual)) {
    throw new UserError(`The stub has no script "${usual}". Set VP_STUB_SCRIPT to one of ${SCRIPTS.join(', ')}.`);
  }
  return {
    program: 'sh',
    defaultImage: 'vibepod/claude:latest',
    reports: 'cost',
    async turn(turn, sandbox) {
      const { prompt, resume, forkFrom, tools } = turn;
      const history = openHistory(turn);
      const invocation = plainInvocation(['sh', '-c', protocol + scripts, 'stub', ...(tools?.command ?? [])], {
        VP_STUB_SCRIPT: /^[ \t]*stub:[ \t]*([\w-]{1,64})[ \t]*$/im.exec(prompt)?.[1]?.toLowerCase() ?? usual,
        VP_STUB_SCRIPTS: SCRIPTS.join(', '),
        VP_STUB_VERDICT: verdictFor(prompt),
        VP_STUB_EXIT: setting('VP_STUB_EXIT'),
        VP_STUB_SESSION: resume && !forkFrom ? resume : crypto.randomUUID(),
        VP_STUB_RESUMED: resume ? '1' : '',
        VP_STUB_HISTORY: `${sandbox.pathOf(history)}/stub`,
        VP_STUB_TOOLS: tools ? '1' : '',
      });
      const answer: ClaudeTurn['answer'] = async (deciders, request) =>
        request.subtype === 'call_tool'
          ? tools?.call(text(request.tool_name), fields(request.input))
          : answerRequest(deciders, request);
      const converse = converseWithClaude({ ...turn, ikwid, resumed: false, answer });
      return { ...invocation, mounts: [history], converse };
    },
    async interactive() {
      throw new UserError('The stub has no terminal interface. Try it with: vp board work --agent stub');
    },
  };
}

/** As a reviewer it approves, though a card that says `stub-review: rework` is first sent back once. */
function verdictFor(prompt: string): string {
  const mark = [...prompt.matchAll(/"(VERDICT-[0-9a-f]+): WORD"/g)].at(-1)?.[1];
  if (!mark) return '';
  const sendsBack = /^[ \t]*stub-review:[ \t]*rework[ \t]*$/im.test(prompt) && !prompt.includes(FEEDBACK);
  return sendsBack ? `${FEEDBACK}\\n${mark}: rework` : `The stub has no objection.\\n${mark}: approve`;
}
