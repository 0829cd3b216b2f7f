// All that a person can tell a machine. The board checks an order when it is given, and the daemon again when it comes.
import { z } from 'zod';
import { BoardError } from '../board.ts';
import { cleanText } from '../clean.ts';
import { WORKSPACE_ACTIONS } from './records.ts';

const MOST_CHARACTERS = 100_000;

export const ID = z.string().regex(/^[\w-]{1,64}$/, 'Must be up to 64 letters, digits, - or _');

const text = (most: number, fix: string): z.ZodString =>
  z
    .string()
    .overwrite(cleanText)
    .trim()
    .min(1, 'Must not be blank')
    .max(most, `Must be at most ${most} characters${fix}`);
const name = text(1024, '');
const prompt = text(MOST_CHARACTERS, '. Put long material in the repository, and name the file');
const ref = text(255, '').regex(/^[^-\s]\S*$/, 'Must be a name with no spaces, which does not start with -');

export const START = {
  agent: name,
  prompt,
  workspace: name.optional(),
  branch: ref.optional(),
  base: ref.optional(),
  allowDirty: z.boolean().optional(),
};
export const MESSAGE = { prompt, allowDirty: START.allowDirty };
export const ACTION = {
  workspace: name,
  action: z.enum(WORKSPACE_ACTIONS),
  message: text(20_000, '').optional(),
  handoff: ID.optional(),
};

export const ORDER = z.discriminatedUnion('kind', [
  z.strictObject({ id: ID, kind: z.literal('start'), ...START }),
  z.strictObject({ id: ID, kind: z.literal('message'), session: ID, ...MESSAGE }),
  z.strictObject({ id: ID, kind: z.literal('action'), ...ACTION }),
]);

export type Order = z.output<typeof ORDER>;
export type OrderOf<Kind extends Order['kind']> = Omit<Extract<Order, { kind: Kind }>, 'kind'>;

export const OWN_BUSINESS = "A machine's own config decides its sandbox, mounts and environment";

/** An order with any other field is refused whole, since its sender meant something that will not be done. */
export function readOrder<Given extends Order>(given: Given): Given {
  const { data, error } = ORDER.safeParse(given);
  if (data) return data as Given;
  const problems = error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `It cannot set ${issue.keys.join(', ')}. ${OWN_BUSINESS}`
      : `${issue.path.join('.')}: ${issue.message}`,
  );
  throw new BoardError('invalid', `The order is refused. ${problems.join('. ')}.`);
}
