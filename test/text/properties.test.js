import { spawnSync } from 'node:child_process';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Excerpt } from '../../src/runs/excerpt.ts';
import { readLines } from '../../src/runs/lines.ts';
import { formatDuration, parseDuration } from '../../src/text/duration.ts';
import { oneLine, plain } from '../../src/text/plain.ts';
import { scrubber } from '../../src/text/redact.ts';
import { branchName, templateProblem } from '../../src/worker/branch-name.ts';

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...'\u001b[]0;m\u0007\n\r\u009b\u202e'), fc.string({ unit: 'binary', maxLength: 1 })),
});
const made = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 6 }).map((chosen) => chosen.join(''));

test('a formatted duration parses back to itself', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 3_000_000 }),
      (seconds) => parseDuration(formatDuration(seconds * 1000)) === seconds * 1000,
    ),
  );
});

test('a duration is the sum of its parts, however it is spaced and spelt', () => {
  const units = { s: 1, SEC: 1, m: 60, ' minutes': 60, H: 3600, hrs: 3600, ' days': 86_400 };
  const part = fc.tuple(fc.nat(999), fc.constantFrom(...Object.keys(units)), fc.constantFrom('', ' '));
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const seconds = parts.reduce((sum, [amount, unit]) => sum + amount * units[unit], 0);
      expect(parseDuration(parts.flat().join(''))).toBe(seconds * 1000);
    }),
  );
});

test.for(['', 'h', '-5m', '5ms', '1h30', '1,5h', '2 weeks', '5m ago'])('"%s" is not a duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test('a template that is accepted gives only names that git accepts, and a different one for each task', () => {
  const template = made(
    '{key}',
    '{number:03d}',
    '{issue}',
    '{project}',
    '/',
    '.',
    '-',
    '.lock',
    '@',
    '{',
    ' ',
    'é',
    'x',
    '~',
    'HEAD',
  );
  const accepted = template.filter((text) => !templateProblem(text));
  fc.assert(
    fc.property(accepted, fc.integer({ min: 1, max: 9999 }), fc.boolean(), (text, number, hasIssue) => {
      const nameFor = (n) =>
        branchName(text, { key: `AB-${n}`, taskNumber: n, githubIssueNumber: hasIssue ? n : undefined });
      expect(spawnSync('git', ['check-ref-format', '--branch', nameFor(number)], { cwd: '/' }).status).toBe(0);
      if (/key|number|issue/.test(text)) expect(nameFor(number)).not.toBe(nameFor(number + 1));
    }),
  );
});

test('plain text has nothing that a terminal obeys, and one line has no line break', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      expect(plain(text)).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
      expect(oneLine(text, 5)).toMatch(/^\P{Cc}{0,5}$/u);
    }),
  );
});

test('a secret is hidden wherever it stands, even with colour codes inside it', () => {
  const secret = fc.stringMatching(/^[A-Z0-9$.*+(\\]{8,20}$/);
  fc.assert(
    fc.property(secret, fc.nat(7), fc.lorem(), (value, at, words) => {
      const coloured = `${value.slice(0, at)}\u001b[31m${value.slice(at)}`;
      expect(scrubber([value])(`${words}${coloured} ${value}`)).toBe(`${words}[redacted] [redacted]`);
    }),
  );
});

test('lines come out whole however their bytes are chunked', async () => {
  await fc.assert(
    fc.asyncProperty(
      made('a', 'é', '😀', '\n', '\n\n', 'word '),
      fc.integer({ min: 1, max: 9 }),
      async (text, size) => {
        const bytes = Buffer.from(text);
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );
        let read = '';
        await readLines(Readable.from(chunks), (lines) => {
          read += `${lines}\n`;
        });
        expect(read).toBe(text.replace(/[^\n]$/u, '$&\n'));
      },
    ),
  );
});

test('a line past the limit is cut, and the next one is whole', async () => {
  const lines = [];
  await readLines(
    Readable.from(['0123', '4567', '89\nnext\n'].map((text) => Buffer.from(text))),
    (text) => lines.push(text),
    6,
  );
  expect(lines).toEqual(['012345 [4 more bytes of this line were cut]', 'next']);
});

test('an excerpt is the whole text, or its start and its end with the rest counted', () => {
  const piece = fc.tuple(fc.constantFrom(...'abc'), fc.nat(15_000)).map(([letter, times]) => letter.repeat(times));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 5 }), (pieces) => {
      const excerpt = new Excerpt();
      for (const text of pieces) excerpt.add(text);
      const whole = pieces.join('');
      const [head, omitted = '0', tail = ''] = String(excerpt).split(/\n\[… (\d+) characters omitted …\]\n/);
      expect([whole.startsWith(head), whole.endsWith(tail), head.length + Number(omitted) + tail.length]).toEqual([
        true,
        true,
        whole.length,
      ]);
      expect(String(excerpt).length).toBeLessThanOrEqual(16_000);
    }),
  );
});
