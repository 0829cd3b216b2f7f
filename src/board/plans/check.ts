import { REMOTE_FIX, readRemote } from '../../config/remotes.ts';
import { messageOf, UserError } from '../../errors.ts';
import { oneLine } from '../../text/plain.ts';
import { cleanFields } from '../clean.ts';
import type { Task } from '../records.ts';
import { ISSUE_LINK, ISSUE_LINK_FIX } from '../rules.ts';
import { atCommas } from './attributes.ts';
import { comparable, MOST_CARDS, type PlannedCard } from './plan.ts';

export interface Step {
  card: PlannedCard;
  /** Earlier cards of the plan, and keys of tasks on the board. */
  after: (PlannedCard | string)[];
}

/** Checks a whole plan, and puts each card after those that it depends on. */
export function checkPlan(cards: PlannedCard[], tasks: Task[]): Step[] {
  if (cards.length > MOST_CARDS) {
    throw new UserError(`The plan has ${cards.length} cards, and the most is ${MOST_CARDS}. Split it.`);
  }
  for (const card of cards) checkFields(card);
  const ids = groupBy(cards, ({ id }) => id);
  const titles = groupBy(cards, ({ fields }) => fields.title);
  const keys = groupBy(tasks, ({ key }) => key);
  for (const [what, groups] of Object.entries({ id: ids, issue: groupBy(cards, (c) => c.fields.githubIssueUrl) })) {
    for (const [value, [, second]] of groups) {
      if (second) throw second.error(`An earlier card also has the ${what} "${value}". Change one of the two.`);
    }
  }

  function resolve(card: PlannedCard, reference: string | PlannedCard): Step['after'] {
    if (typeof reference !== 'string') return [reference];
    const name = comparable(reference);
    const found = ids.get(name) ?? titles.get(name) ?? keys.get(name)?.map(({ key }) => key);
    if (found?.length === 1) return found;
    const shown = `"${oneLine(reference, 100)}"`;
    if (found) throw card.error(`Several cards are called ${shown}. Give the right one an id, and depend on that.`);
    if (reference.includes(',')) return atCommas(reference).flatMap((part) => resolve(card, part));
    throw card.error(`This card depends on ${shown}, which is no id or title in the plan and no key in the project.`);
  }

  return inOrder(cards.map((card) => ({ card, after: card.dependsOn.flatMap((other) => resolve(card, other)) })));
}

export function groupBy<Item>(items: Item[], nameOf: (item: Item) => string | undefined): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const name = comparable(nameOf(item) ?? '');
    if (name && !groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return groups;
}

function checkFields(card: PlannedCard): void {
  try {
    card.fields = cleanFields(card.fields);
  } catch (error) {
    throw card.error(messageOf(error));
  }
  const { title, githubIssueUrl: issue, repositoryLocalPath: path, repositoryRemoteUrl: remote } = card.fields;
  if (!title) throw card.error('This card has no title. Give it one.');
  if (issue && !ISSUE_LINK.test(issue)) throw card.error(`"${issue}" is not an issue's link. ${ISSUE_LINK_FIX}`);
  // The value is not shown, as it may hold a password.
  if (remote && !readRemote(remote))
    throw card.error(`This card's remote is not a repository's address. ${REMOTE_FIX}`);
  if (path && !/^[/~]/.test(path))
    throw card.error(`The repo "${path}" is not an absolute path. Start it with / or ~.`);
}

/** Depth first, so the plan's own order stays where it can. With a stack of its own, as a chain may be long. */
function inOrder(steps: Step[]): Step[] {
  const stepOf = new Map<unknown, Step>(steps.map((step) => [step.card, step]));
  const [entered, placed] = [new Set<Step>(), new Set<Step>()];
  const stack = steps.toReversed();
  for (let step = stack.at(-1); step; step = stack.at(-1)) {
    if (entered.has(step)) {
      placed.add(step);
      stack.pop();
      continue;
    }
    entered.add(step);
    for (const other of step.after.toReversed().flatMap((card) => stepOf.get(card) ?? [])) {
      if (placed.has(other)) continue;
      if (entered.has(other)) {
        const title = oneLine(other.card.fields.title, 100);
        throw step.card.error(`Depending on "${title}" makes a cycle, as that waits for this card. Remove one link.`);
      }
      stack.push(other);
    }
  }
  return [...placed];
}
