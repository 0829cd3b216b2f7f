import type { Board, TaskFields } from '../../board/board.ts';
import { UserError } from '../../errors.ts';
import { oneLine } from '../../text/plain.ts';
import type { Scrub } from '../../text/redact.ts';

export interface Proposal {
  title: string;
  details?: string;
  acceptanceCriteria?: string[];
}

export interface Proposer {
  /** Completes "Proposed by an agent", as in "while it worked on VP-12". */
  from: string;
  scrub: Scrub;
  repository?: Pick<TaskFields, 'repositoryLocalPath' | 'repositoryRemoteUrl'>;
}

const LABEL = 'proposed';
const MOST_IN_A_RUN = 5;
const MOST_IN_READY = 50;
const LONGEST_TEXT = 20_000;

/** One run's `propose`. Its reply, or the message of its rejection, is for the agent. */
export function proposals(board: Board, project: string, proposer: Proposer): (proposal: Proposal) => Promise<string> {
  let made = 0;
  // One at a time, so that calls made together cannot pass a limit together.
  let previous: Promise<unknown> = Promise.resolve();
  async function propose(proposal: Proposal): Promise<string> {
    if (made >= MOST_IN_A_RUN)
      throw new UserError(`A run may propose ${MOST_IN_A_RUN} cards. Put any further ideas in your summary.`);
    const { key, isNew } = await proposeCard(board, project, proposal, proposer);
    made += Number(isNew);
    return `${isNew ? `Proposed as ${key}` : `${key} has that title already`}. It is in Ready, until a person plans it.`;
  }
  return (proposal) => {
    const reply = previous.then(() => propose(proposal));
    previous = reply.catch(() => {});
    return reply;
  };
}

/** Adds an agent's card to Ready, where no worker takes it. */
export async function proposeCard(
  board: Board,
  project: string,
  { details = '', acceptanceCriteria = [], ...proposal }: Proposal,
  { from, scrub, repository }: Proposer,
): Promise<{ key: string; isNew: boolean }> {
  const title = oneLine(scrub(proposal.title));
  if (!title) throw new UserError('A card needs a title.');
  if (details.length + acceptanceCriteria.join().length > LONGEST_TEXT)
    throw new UserError(`A proposed card holds at most ${LONGEST_TEXT} characters. Shorten it.`);
  const ready = await board.cards(project, { column: 'ready' });
  const same = ready.find((card) => card.title.toLowerCase() === title.toLowerCase());
  if (same) return { key: same.key, isNew: false };
  if (ready.filter(({ labels }) => labels.includes(LABEL)).length >= MOST_IN_READY)
    throw new UserError(`${MOST_IN_READY} proposed cards wait for a person already. Put this idea in your summary.`);
  const fields = {
    ...repository,
    title,
    details: `${scrub(details)}\n\nProposed by an agent ${from}.`,
    acceptanceCriteria: acceptanceCriteria.map(scrub),
    labels: [LABEL],
  };
  return { key: (await board.add(project, fields, 'ready')).key, isNew: true };
}
