// What a plan may say about a card, in either format.
import { COLUMNS, findColumn } from '../records.ts';
import type { PlannedCard } from './plan.ts';

/** Returns what is wrong with the value, if anything is. */
type Setter = (card: PlannedCard, value: string) => string | undefined;

export interface Attribute {
  set: Setter;
  /** It may be given several times, or as a list. */
  many?: boolean;
}

const text = (field: keyof PlannedCard['fields']): Attribute => ({
  set: (card, value) => void Object.assign(card.fields, { [field]: value }),
});

const item = (field: 'labels' | 'acceptanceCriteria'): Attribute => ({
  many: true,
  set({ fields }, value) {
    fields[field] ??= [];
    fields[field].push(value);
  },
});

export const ATTRIBUTES = {
  id: { set: (card, id) => void Object.assign(card, { id }) },
  title: text('title'),
  details: text('details'),
  labels: item('labels'),
  accept: item('acceptanceCriteria'),
  dependsOn: { many: true, set: (card, value) => void card.dependsOn.push(value) },
  column: {
    set(card, value) {
      card.column = findColumn(value);
      return card.column ? undefined : `"${value}" is not a column. Use one of: ${COLUMNS.join(', ')}.`;
    },
  },
  readiness: {
    set({ fields }, value) {
      if (!/^(10|[1-9])$/.test(value)) return `The readiness is "${value}". Use a whole number from 1 to 10.`;
      fields.readiness = { score: Number(value), reason: 'Set in an imported plan' };
    },
  },
  repo: text('repositoryLocalPath'),
  remote: text('repositoryRemoteUrl'),
  issue: text('githubIssueUrl'),
} satisfies Record<string, Attribute>;

export type AttributeName = keyof typeof ATTRIBUTES;

const NAMES = new Map<string, AttributeName>([
  ...(Object.keys(ATTRIBUTES) as AttributeName[]).map((name) => [name.toLowerCase(), name] as const),
  ['label', 'labels'],
  ['description', 'details'],
  ['acceptancecriteria', 'accept'],
]);

/** Takes `dependsOn`, `depends_on`, `Depends on` and the like. */
export function attributeNamed(name: string): AttributeName | undefined {
  return NAMES.get(name.toLowerCase().replace(/[\s_-]/g, ''));
}

export function atCommas(text: string): string[] {
  return text.split(',').flatMap((part) => part.trim() || []);
}
