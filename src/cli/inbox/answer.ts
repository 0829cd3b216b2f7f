import type { Command } from 'commander';
import { addBoardOptions, type BoardFlags } from '../board/options.ts';
import { readText } from '../board/read-text.ts';
import { examples } from '../examples.ts';
import { nonBlank } from '../values.ts';
import { describeAnswer, takeDecision } from './decision.ts';

export function define(command: Command): void {
  command
    .argument('<id>', "the request's id, its first four characters, or its task's key", nonBlank)
    .argument('<answer>', 'your answer, in quotes, or - for stdin', nonBlank);
  examples(command, ['vp inbox answer 3fa9 "Use PostgreSQL"', 'vp inbox answer VP-12 - < answer.md']);
  addBoardOptions(command).action(async (reference: string, text: string, flags: BoardFlags) => {
    const answer = text === '-' ? await readText('answer', '-') : text;
    await takeDecision(reference, { status: 'answered', answer }, flags, describeAnswer);
  });
}
