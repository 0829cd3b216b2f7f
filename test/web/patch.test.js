import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPatch } from '../../src/web/card/patch.ts';

test('every added line is shown with its number, even one that looks like a header', () => {
  const line = fc.oneof(fc.string(), fc.constantFrom('++ b/x', 'diff --git a/x b/x', '@@ -1 +1 @@', 'a\u2028index b'));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const head = 'diff --git a/a b/c b/a b/c\nindex 1..2\n--- a/a b/c\n+++ b/a b/c\n@@ -7 +7,9 @@\n same\n';
      const files = readPatch(head + lines.map((text) => `+${text}\n`).join(''));
      expect(files.map(({ name }) => name)).toEqual(['a b/c']);
      expect(files[0].lines.slice(2)).toEqual(
        lines.map((text, n) => ({ kind: 'added', text: `+${text}`, number: 8 + n })),
      );
    }),
  );
});

test('a rename, a change of mode and a character that reorders text are all told', () => {
  const [{ name, lines }] = readPatch('diff --git a/old b/new\nnew mode 100755\n@@ -3 +2,0 @@\n-a\u202eb\n');
  expect([name, lines[0].text, lines[2]]).toEqual([
    'old → new',
    'new mode 100755',
    { kind: 'removed', text: '-a<U+202E>b', number: 3 },
  ]);
});
