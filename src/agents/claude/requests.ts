import { answersTo, type Deciders, decide, NOBODY_TO_ASK } from '../approvals.ts';
import { type Fields, fields, text } from '../json-lines.ts';

const CONFINED_TOOL =
  /^(Bash|Monitor|Read|Glob|Grep|Write|(Multi|Notebook)?Edit|Web(Fetch|Search)|Skill|Task|Agent|(Enter|Exit)PlanMode)$/;
// Chosen by the tool, so that a stray field of its input cannot pose as what it does.
const DETAIL_OF = new Map([
  ['Bash', 'command'],
  ['Read', 'file_path'],
  ['Write', 'file_path'],
  ['Edit', 'file_path'],
  ['NotebookEdit', 'notebook_path'],
  ['WebFetch', 'url'],
]);

/** The reply to a control request. Undefined for a kind that we do not serve. */
export async function answerRequest(deciders: Deciders, request: Fields): Promise<Fields | undefined> {
  if (request.subtype !== 'can_use_tool') return undefined;
  const tool = text(request.tool_name);
  const input = fields(request.input);
  if (tool === 'AskUserQuestion') return answerQuestions(deciders, input);
  const detail = text(input[DETAIL_OF.get(tool) ?? '']) || JSON.stringify(input);
  const verdict = await decide(deciders, { tool, detail, confined: CONFINED_TOOL.test(tool) });
  return verdict.allow ? { behavior: 'allow', updatedInput: input } : { behavior: 'deny', message: verdict.message };
}

async function answerQuestions(deciders: Deciders, input: Fields): Promise<Fields> {
  const given = await answersTo(deciders, input.questions);
  if (given[0]?.[1] === undefined) return { behavior: 'deny', message: NOBODY_TO_ASK };
  const answers = given.map(([{ question }, answer = NOBODY_TO_ASK]) => [text(question), answer]);
  return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}
