export const QUESTION_MARK = 'NEEDS INPUT:';

// Models dress such a line up as a heading, or in bold.
const MARKED = /^[#*_` \t]*NEEDS INPUT[*_`]*:[*_`]*/gm;

/** What an agent's last words ask of a person: all that follows the mark. A line that the card holds is a quotation. */
export function questionIn(message: string, cardText: string): string | undefined {
  const mark = [...message.matchAll(MARKED)].at(-1);
  if (!mark) return undefined;
  const question = message.slice(mark.index + mark[0].length).trim();
  const quoted = cardText.includes(QUESTION_MARK) && cardText.includes(question.split('\n')[0] ?? '');
  return quoted || /^((none|no|nothing|n\/a)\.?)?$/i.test(question) ? undefined : question;
}
