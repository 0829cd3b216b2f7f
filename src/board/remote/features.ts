import { type Features, isBoardError } from '../board.ts';
import type { Http } from './http.ts';
import { api } from './routes.ts';

type Info = Pick<Features, 'extensions'> & { tools: string[] };

/** Unknown fields are ignored, so only the board's list of tools tells what it can do. A failure is not remembered. */
export function featureDetector(http: Http): () => Promise<Features> {
  let known: Promise<Features> | undefined;
  return () => {
    known ??= detect(http).catch((error) => {
      known = undefined;
      throw error;
    });
    return known;
  };
}

async function detect(http: Http): Promise<Features> {
  const { tools, extensions } = await http.call<Info>('GET', api`/mcp-info`, 'tools').catch((error) => {
    if (isBoardError(error, 'invalid', 'not-found')) return { tools: [] } as Info;
    throw error;
  });
  return { questions: tools.includes('answer_task_question'), reviews: tools.includes('submit_review'), extensions };
}
