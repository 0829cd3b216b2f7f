import type { Command } from 'commander';
import { PERSON } from '../../board/embedded/history.ts';
import { answerCard } from '../../runs/requests/decide.ts';
import { isTaskKey } from '../../runs/requests/find.ts';
import { decideRequest } from '../../runs/requests/inbox.ts';
import { describeAnswer } from '../inbox/decision.ts';
import { print, printJson } from '../output.ts';
import { nonBlank } from '../values.ts';
import { addBoardOptions, type BoardFlags, KEY_HELP } from './options.ts';
import { readText } from './read-text.ts';
import { withBoard } from './with-board.ts';
import { COLUMN_NAMES } from './wording.ts';

export function define(command: Command): void {
  command
    .argument('<key>', KEY_HELP, nonBlank)
    .argument('<answer>', 'your answer, in quotes, or - for stdin', nonBlank);
  addBoardOptions(command).action((key: string, text: string, flags: BoardFlags) =>
    withBoard(flags, async (board, _root, store) => {
      const answer = text === '-' ? await readText('answer', '-') : text;
      const live = isTaskKey(key) && (await decideRequest(store, board, key, { status: 'answered', answer }));
      if (live) return flags.json ? printJson(await board.card(key)) : print(describeAnswer(live));
      const card = await answerCard({ store, board, by: PERSON }, key, answer);
      if (flags.json) return printJson(card);
      print(`${card.key} has your answer, and is unblocked in ${COLUMN_NAMES[card.column]}.`);
      if (!(await board.features()).questions)
        print("This board has no questions, so the answer is in the task's details.");
    }),
  );
}
