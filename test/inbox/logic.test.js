import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { covers, grantOf } from '../../src/runs/requests/coverage.ts';
import { timeLimit } from '../../src/runs/time-limit.ts';

const allows = (pattern, text) => covers(grantOf({ tool: 'Bash', text, pattern }), 'Bash', text);
const words = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });

test('a wildcard matches as the regular expression for it does', () => {
  const agrees = fc.property(words('a', 'b', ' ', '*'), words('a', 'b', ' '), (pattern, text) => {
    expect(allows(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text));
  });
  fc.assert(agrees, { numRuns: 2000 });
});

test.each([
  '; b',
  ' && b',
  ' || b',
  ' | b',
  ' & b',
  '\nb',
  '\rb',
  ' $(b)',
  ' `b`',
  ' > b',
  ' <(b)',
  ' $B',
  ' ../b',
  ' a/../../b',
])('no wildcard covers "npm test" followed by %j, and the exact text does', (tail) => {
  const text = `npm test${tail}`;
  expect(['*', 'npm *', `${text}*`, undefined].map((pattern) => allows(pattern, text))).toEqual([
    false,
    false,
    false,
    true,
  ]);
});

test('a star in an approved command is only a star, and an approval is for one tool', () => {
  const grant = grantOf({ tool: 'Bash', text: 'rm *.tmp' });
  expect([covers(grant, 'Bash', 'rm *.tmp'), covers(grant, 'Bash', 'rm -r src a.tmp')]).toEqual([true, false]);
  expect(covers(grant, 'Write', 'rm *.tmp')).toBe(false);
  expect(allows('git diff *', 'git diff main..HEAD')).toBe(true);
});

test('a time limit counts exactly the time in which nothing holds it', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const steps = fc.array(fc.oneof(fc.integer({ min: 1, max: 40 }), fc.constantFrom('hold', 'release', 'again')), {
    size: 'medium',
  });
  const counts = fc.property(steps, (script) => {
    let [ran, fired] = [0, 0];
    const [holds, ended] = [[], []];
    const limit = timeLimit(100, () => fired++);
    for (const step of script) {
      if (step === 'hold') holds.push(limit.hold());
      else if (step === 'release') ended.push(...holds.splice(0, 1));
      else if (step !== 'again') {
        ran += holds.length === 0 ? step : 0;
        vi.advanceTimersByTime(step);
      }
      if (step === 'release' || step === 'again') ended.at(-1)?.();
      expect(fired).toBe(ran >= 100 ? 1 : 0);
    }
    limit.clear();
  });
  fc.assert(counts);
});
