import { Document, visit } from 'yaml';
import { isMap } from '../../config/layer.ts';
import { type KeyPath, parseYaml, type YamlFile } from '../../config/yaml-file.ts';
import type { Card, Task } from '../records.ts';
import { ATTRIBUTES, type Attribute, atCommas, attributeNamed } from './attributes.ts';
import type { PlannedCard } from './plan.ts';

const SHAPE = 'A plan is a list of cards under "cards:", each starting with "- title:".';
// The reader takes these for slips in pasting, unless they are quoted or escaped.
const ODD_SPACE = /[^\S\n\t ]/g;
const CURLY_START = /^[“”„‘’«]/;

export function readYamlPlan(text: string, source: string): PlannedCard[] {
  const file = parseYaml(text, source);
  const { content } = file;
  if (Array.isArray(content)) return content.map((entry, index) => readCard(file, [index], entry));
  if (!isMap(content)) throw file.errorAt([], SHAPE);
  const keys = Object.keys(content);
  const key = keys.find((name) => /^(cards|tasks)$/i.test(name));
  const other = keys.find((name) => name !== key);
  if (other !== undefined) throw file.errorAt([other], `"${other}" has no meaning here. ${SHAPE}`);
  const entries = key && content[key];
  if (!key || !Array.isArray(entries)) throw file.errorAt(keys, SHAPE);
  return entries.map((entry, index) => readCard(file, [key, index], entry));
}

/** A project's cards, with each key as the id that the others depend on. */
export function toPlan(tasks: Task[], cards: Card[]): { cards: object[] } {
  const byTask = new Map(cards.map((card) => [card.ideaId, card]));
  const some = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);
  const entry = (task: Task, { key, column }: Card): object => ({
    id: key,
    title: task.title,
    column,
    details: task.details || undefined,
    labels: some(task.labels),
    accept: some(task.acceptanceCriteria),
    dependsOn: some(task.dependsOn.flatMap((id) => byTask.get(id)?.key ?? [])),
    readiness: task.readinessScore ?? undefined,
    repo: task.repositoryLocalPath ?? undefined,
    remote: task.repositoryRemoteUrl ?? undefined,
    issue: task.githubIssueUrl ?? undefined,
  });
  return {
    cards: tasks.flatMap((task) => {
      const card = byTask.get(task.id);
      return card ? entry(task, card) : [];
    }),
  };
}

export function writeYamlPlan(plan: object): string {
  const document = new Document(plan);
  visit(document, {
    Scalar(_, node) {
      const text = String(node.value);
      if (text.match(ODD_SPACE) || CURLY_START.test(text)) node.type = 'QUOTE_DOUBLE';
    },
  });
  const escaped = (space: string): string => `\\u${space.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).replace(ODD_SPACE, escaped);
}

function readCard(file: YamlFile, path: KeyPath, entry: unknown): PlannedCard {
  const card: PlannedCard = { fields: { title: '' }, dependsOn: [], error: (message) => file.errorAt(path, message) };
  const written = typeof entry === 'string' ? { title: entry } : entry;
  if (!isMap(written)) throw card.error(`This is not a card. ${SHAPE}`);
  const seen = new Set<string>();
  for (const [key, value] of Object.entries(written)) {
    const refuse = (message: string): Error => file.errorAt([...path, key], message);
    const name = attributeNamed(key);
    if (!name) throw refuse(`A card has no "${key}". Use: ${Object.keys(ATTRIBUTES).join(', ')}.`);
    if (seen.has(name)) throw refuse(`This card has ${name} twice. Keep one of the two.`);
    seen.add(name);
    const { set, many }: Attribute = ATTRIBUTES[name];
    const list = name === 'labels' && typeof value === 'string' ? atCommas(value) : value;
    for (const one of many && Array.isArray(list) ? list : [list]) {
      if (one === null) continue;
      if (typeof one !== 'string') throw refuse(`${key} takes text. Put it in quotes if it has ": " or brackets.`);
      const problem = one.trim() && set(card, one.trim());
      if (problem) throw refuse(problem);
    }
  }
  return card;
}
