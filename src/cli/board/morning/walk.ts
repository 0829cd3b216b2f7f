import type { Card } from '../../../board/records.ts';
import { messageOf } from '../../../errors.ts';
import type { Desk } from '../../../host/handed-over.ts';
import { awaitsReview } from '../../../worker/landing/work-of.ts';
import { ask } from '../../confirm.ts';
import { print } from '../../output.ts';
import { acceptAndShow } from './accepting.ts';
import type { MorningFlags } from './flags.ts';
import { page, paint, shownDiff, write } from './page.ts';
import { type Sheet, sheetOf, sheetText } from './sheet.ts';

type Decision = 'accepted' | 'sent back' | 'left' | 'quit';
type Reviewer = Desk & { flags: MorningFlags };

/** Shows each card in turn, and does what the person at the terminal decides. */
export async function walk(desk: Reviewer, cards: Card[]): Promise<void> {
  const tally = { accepted: 0, 'sent back': 0 };
  for (const [index, listed] of cards.entries()) {
    // The walk takes a while, and workers and other reviewers carry on.
    const card = { ...listed, ...(await desk.board.card(listed.ideaId)) };
    if (!awaitsReview(card)) continue;
    const sheet = await sheetOf(desk, card);
    await show(sheet, `${index + 1} of ${cards.length}`);
    const decision = await decide(desk, sheet);
    print('');
    if (decision === 'quit') break;
    if (decision !== 'left') tally[decision]++;
  }
  const left = cards.length - tally.accepted - tally['sent back'];
  print(`Accepted ${tally.accepted}, sent back ${tally['sent back']}, left ${left}.`);
  if (tally['sent back'] > 0) print('The next `vp board work` takes up what you sent back.');
}

/** The diff comes along only if the summary stays on the screen. */
async function show(sheet: Sheet, position: string): Promise<void> {
  const text = sheetText(sheet, position);
  process.stdout.write(text);
  if (!sheet.changes) return;
  const room = (process.stdout.rows || 24) - text.split('\n').length - 1;
  const lines: string[] = [];
  for await (const line of shownDiff(sheet.changes)) if (lines.push(line) > room) break;
  if (lines.length > room) await write(shownDiff(sheet.changes, true));
  process.stdout.write(`${lines.length > room ? '' : lines.join('')}\n`);
}

async function decide(desk: Reviewer, { card, changes }: Sheet): Promise<Decision> {
  const choices = [...(changes ? ['accept', 'diff'] : []), 'rework', 'skip', 'quit'];
  const menu = choices.map((choice) => `[${choice[0]}]${choice.slice(1)}`).join(' ');
  for (;;) {
    const answer = (await ask(`${card.key}: ${menu}? `))?.toLowerCase() ?? 'quit';
    switch (answer && choices.find((choice) => choice.startsWith(answer))) {
      case 'accept': {
        const ending = await acceptAndShow(desk, card.key, changes?.tip);
        if (ending !== 'not-landed') return ending === 'landed' ? 'accepted' : 'sent back';
        break;
      }
      case 'diff':
        if (changes) await page(shownDiff(changes), { aside: true });
        break;
      case 'rework':
        if (await rework(desk, card)) return 'sent back';
        break;
      case 'skip':
        return 'left';
      case 'quit':
        return 'quit';
    }
  }
}

async function rework({ board }: Desk, card: Card): Promise<boolean> {
  print('What should the agent change? An empty line ends your feedback.');
  const feedback = await ask('> ', { paragraph: true });
  if (!feedback) return false;
  try {
    await board.rework(card.ideaId, feedback);
    process.stdout.write(`${paint.yellow(`${card.key} is back in Planned with your feedback.`)}\n`);
    return true;
  } catch (error) {
    print(messageOf(error));
    return false;
  }
}
