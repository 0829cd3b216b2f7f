import type { ListItem, Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { UserError } from '../../errors.ts';
import { plain } from '../../text/plain.ts';
import { ATTRIBUTES, atCommas, attributeNamed } from './attributes.ts';
import type { PlannedCard } from './plan.ts';

// The parser's time grows faster than the text.
const MOST_LINES = 12_000;
// Only the blocks matter, since a card keeps its text as written. An indented list is still a list.
const UNUSED = `attention autolink codeIndented codeText definition htmlText labelEnd labelStartImage labelStartLink
  setextUnderline`.split(/\s+/);
// A word processor's bullets, and a bullet with no space after it.
const LOOSE_BULLET = /^([ \t]*)(?:[•◦▪‣·●○■–—−][^\S\n]*|[-*+])(?=\[\s?[xX]?\s?\](?!\())/gm;
const BOX = /^\[\s*([xX✓✔]?)\s*\](?!\()\s*(.*)$/s;
const LIKE_A_BOX = /^[^\p{L}[]{0,80}(?:[a-z][.)]\s+)?(?:\[[^\]\d]?\](?![(:])|[☐☑☒])/iu;
const ATTRIBUTE = /^\s*(?:[-*+•]\s+)?[*_]{0,2}([a-z][a-z\s_-]{0,20}?)[*_]{0,2}\s?:(?:\*\*|__)?(.*)$/i;
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){40}|^[ \t]{200}[ \t]*[-*+\d>]/;

/** Each item with a box is a card, and waits for the cards nested in it. */
export function readMarkdownPlan(written: string, source: string): PlannedCard[] {
  const text = plain(written.replace(/\r\n?/g, '\n'))
    .replace(/[^\S\n\t ]/g, ' ')
    .replace(LOOSE_BULLET, '$1- ');
  const lines = text.split('\n');
  const errorAt = (index: number, message: string): UserError =>
    new UserError(`${source}, line ${index + 1}: ${message}`);
  if (lines.length > MOST_LINES) throw errorAt(MOST_LINES, `A checklist has at most ${MOST_LINES} lines. Split it.`);
  const deep = lines.findIndex((line) => TOO_DEEP.test(line));
  if (deep >= 0) throw errorAt(deep, 'This line is nested too deeply. Use fewer than 40 levels.');

  const cards: { card: PlannedCard; first: number; last: number; indent: number }[] = [];
  const owners: (PlannedCard | undefined)[] = [];
  const verbatim = new Set<number>();
  let outermost: ListItem | undefined;

  function walk(node: Nodes, parent?: PlannedCard): void {
    const { first, last, column } = placeOf(node);
    if (node.type === 'code' || (node.type === 'html' && node.value.trimStart().startsWith('<!--'))) {
      for (let index = first; index <= last; index++) verbatim.add(index);
    }
    if (node.type === 'list' && !parent && node.children.some(boxOf)) {
      const bare = node.children.find((item) => !boxOf(item) && item.children.length === 1);
      if (bare) throw errorAt(placeOf(bare).first, 'This item has no box, unlike its neighbours. Start it with [ ].');
    }
    const box = node.type === 'listItem' && boxOf(node);
    let card = parent;
    if (box) {
      if (!parent && outermost && column > placeOf(outermost).column + 1 && first <= placeOf(outermost).last + 1) {
        throw errorAt(
          first,
          'This item is indented too little to be inside the one above. Indent it more, or not at all.',
        );
      }
      if (!parent) outermost = node;
      const fields = { title: box.title };
      card = { fields, column: box.checked ? 'done' : undefined, dependsOn: [], error: (why) => errorAt(first, why) };
      parent?.dependsOn.push(card);
      cards.push({ card, first, last, indent: box.indent });
      for (let index = first; index <= last; index++) owners[index] = card;
    }
    if ('children' in node) for (const child of node.children) walk(child, card);
  }

  function boxOf({ children: [start] }: ListItem): { checked: boolean; title: string; indent: number } | undefined {
    if (start?.type !== 'paragraph') return undefined;
    const { first, column } = placeOf(start);
    const [, mark, title] = BOX.exec(lines[first]?.slice(column) ?? '') ?? [];
    return title === undefined ? undefined : { checked: Boolean(mark), title: title.trim(), indent: column };
  }

  walk(fromMarkdown(text, { extensions: [{ disable: { null: UNUSED } }] }));
  const starts = new Set(cards.map(({ first }) => first));
  const stray = lines.findIndex((line, index) => !starts.has(index) && !verbatim.has(index) && LIKE_A_BOX.test(line));
  if (stray >= 0) throw errorAt(stray, 'This looks like a card, but is not one. Start it with "- [ ]" or "- [x]".');

  for (const { card, first, last, indent } of cards) {
    const details: string[] = [];
    const margin = new RegExp(`^(?:\\t|[ >]{0,${indent}})`);
    for (let index = first + 1; index <= last; index++) {
      if (owners[index] !== card) continue;
      const line = lines[index]?.replace(margin, '') ?? '';
      const taken = !verbatim.has(index) && takeAttribute(card, line, (why) => errorAt(index, why));
      if (!taken) details.push(line.trimEnd());
    }
    card.fields.details = details.join('\n').trim() || undefined;
  }
  return cards.map(({ card }) => card);
}

function takeAttribute(card: PlannedCard, line: string, refuse: (why: string) => Error): boolean {
  const [, label = '', rest = ''] = ATTRIBUTE.exec(line) ?? [];
  const name = attributeNamed(label);
  const value = rest.trim();
  if (name === 'dependsOn' && !value) throw refuse('Name the cards on this same line, with commas between them.');
  // In a card's text, "Issue: it crashes" is a sentence.
  const isSentence = (name === 'issue' || name === 'id') && /\s/.test(value);
  if (!name || !value || name === 'title' || name === 'details' || isSentence) return false;
  for (const one of name === 'labels' ? atCommas(value) : [value]) {
    const problem = ATTRIBUTES[name].set(card, one);
    if (problem) throw refuse(problem);
  }
  return true;
}

/** Counted from 0. */
function placeOf({ position }: Nodes): { first: number; last: number; column: number } {
  const { start, end } = position as NonNullable<typeof position>;
  return { first: start.line - 1, last: end.line - 1, column: start.column - 1 };
}
