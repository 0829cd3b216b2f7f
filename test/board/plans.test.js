import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cleanFields } from '../../src/board/clean.ts';
import { checkPlan } from '../../src/board/plans/check.ts';
import { readMarkdownPlan } from '../../src/board/plans/markdown.ts';
import { readYamlPlan, writeYamlPlan } from '../../src/board/plans/yaml.ts';

const outline = (cards) =>
  checkPlan(cards, [{ key: 'VP-7' }]).map(({ card, after }) => ({
    ...card.fields,
    column: card.column,
    after: after.map((other) => other.fields?.title ?? other),
  }));
const markdown = (text) => outline(readMarkdownPlan(text, 'plan'));
const yaml = (text) => outline(readYamlPlan(text, 'plan'));

const CHECKLIST = `- [ ] Ship \`v2\`
  Tell *everyone*.
  - [x] Write it
  - [ ] Test it
    Depends on: Write it, VP-7
    Labels: qa, web
- [ ] Rest
`;
const CARDS = [
  { title: 'Write it', column: 'done', after: [] },
  { title: 'Test it', labels: ['qa', 'web'], after: ['Write it', 'VP-7'] },
  { title: 'Ship `v2`', details: 'Tell *everyone*.', after: ['Write it', 'Test it'] },
  { title: 'Rest', after: [] },
];

test.for(
  Object.entries({
    'as it is': (text) => text,
    'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
    'with blank lines': (text) => text.replaceAll('\n', '\n\n'),
    'with stars': (text) => text.replaceAll('- [', '* ['),
    'with typographic bullets': (text) => text.replaceAll('- [', '• ['),
    'with no space after the bullet': (text) => text.replaceAll('- [', '-['),
    'with numbers': (text) => text.replaceAll('  ', '   ').replaceAll('- [', '1. ['),
    'with no-break spaces': (text) => text.replaceAll(' ', '\u00a0'),
    'with tabs': (text) => text.replaceAll('  ', '\t'),
    'indented as a whole': (text) => text.replace(/^/gm, '    '),
    'in other letter case': (text) => text.replace('[x]', '[X]').replace('Depends on: Write', '**DEPENDS ON:** write'),
    'with empty boxes': (text) => text.replaceAll('[ ]', '[]'),
    'among prose': (text) =>
      `# Plan\n\n- a note\n\nSo:\n${text}\n## End\n\`\`\`\n- [ ] no\n\`\`\`\n<!--\n- [ ] no\n-->\n`,
  }),
)('a checklist %s gives the same cards', ([, change]) => {
  expect(markdown(change(CHECKLIST))).toEqual(CARDS);
});

test('a sentence that starts like a field stays in the details', () => {
  const [card] = markdown('- [ ] A\n  Issue: it crashes\n  ID: must not change');
  expect(card.details).toBe('Issue: it crashes\nID: must not change');
});

test('YAML gives the same cards, however its keys are spelled', () => {
  const text = `Cards:
  - { Title: Ship \`v2\`, description: Tell *everyone*., depends_on: [w, test it] }
  - { id: w, title: Write it, column: Done }
  - { title: Test it, labels: "qa, web", dependsOn: "w, vp-7" }
  - Rest`;
  expect(yaml(text)).toEqual(CARDS);
});

test.for([
  [markdown, '- [ ] A\n- B', /line 2: This item has no box/],
  [markdown, '- [ ] A\n\n[ ] B', /line 3: This looks like a card/],
  [markdown, '- [ ] A\n  - [-] B', /line 2: This looks like a card/],
  [markdown, '1. [ ] A\n  - [ ] B', /line 2: .*indented too little/],
  [markdown, '- [ ] A\n- [ ]', /line 2: This card has no title/],
  [markdown, '- [ ] A\n  Depends on:\n  - B', /line 2: Name the cards/],
  [markdown, '- [ ] A\n  - [ ] B\n    Depends on: A', /line 2: .*cycle/],
  [markdown, '- [ ] A\n- [ ] a\n- [ ] B\n  Depends on: A', /line 3: Several cards are called "A"/],
  [markdown, `${'- '.repeat(5000)}[ ] A`, /line 1: .*too deeply/],
  [markdown, '- [ ] A\n  Remote: users see stale data', /line 1: This card's remote is not/],
  [yaml, '- A\n- title: B\n  remote: https://me:word@host/a.git', /line 2: (?!.*me:word).*with no password/],
  [markdown, '\n'.repeat(12_000), /at most 12000 lines/],
  [yaml, '- A\n- title: B\n  dependsOn: C', /line 2: This card depends on "C"/],
  [yaml, '- title: A\n  dependson: A', /line 1: .*cycle/],
  [yaml, '- title: A\n  lables: x', /line 2: A card has no "lables"/],
  [yaml, '- title: A\n  column: later', /line 2: "later" is not a column/],
  [yaml, '- title: A\n  issue: 12', /line 1: "12" is not an issue's link/],
  [yaml, '- { id: a, title: A }\n- { id: A, title: B }', /line 2: .*also has the id/],
  [yaml, '- A\n'.repeat(10_001), /the most is 10000/],
])('mistake %# is refused with its place', ([read, text, message]) => {
  expect(() => read(text)).toThrow(message);
});

test('any text that a card can hold is read back from an export', () => {
  const unit = fc.constantFrom(...'a \n\t"\'#:-!*&`“\u00a0\u2028\ufeff\\|~[,é', 'null', '```', '---');
  const text = fc.string({ unit }).map((details) => cleanFields({ details }).details);
  fc.assert(
    fc.property(text.filter(Boolean), (details) => {
      const [card] = readYamlPlan(writeYamlPlan({ cards: [{ title: details, details, labels: [details] }] }), 'plan');
      expect(card.fields).toEqual({ title: details, details, labels: [details] });
    }),
    { numRuns: 300 },
  );
});
