import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { admit, entryArguments } from '../../src/sandbox/entry.ts';

const text = fc.string({
  unit: fc.oneof(fc.constantFrom(...'\'"\\\n\r\t $`;#!*'), fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 })),
});

test('any variable, argument and input reaches the command unchanged', () => {
  fc.assert(
    fc.property(text, text, text, (value, argument, input) => {
      let line = '';
      admit({ write: (written) => (line += written) }, { VALUE: value });
      const command = ['sh', '-c', 'printf "%s|%s|" "$VALUE" "$1"; cat', 'sh', argument];
      const { stdout } = spawnSync('sh', entryArguments('stdio', command), { input: line + input, encoding: 'utf8' });
      expect(stdout).toBe(`\n${value}|${argument}|${input}`);
    }),
    { numRuns: 60 },
  );
});

test('nothing starts when the owner does not answer', () => {
  const { stdout, status } = spawnSync('sh', entryArguments('stdio', ['echo', 'ran']), { input: '', encoding: 'utf8' });
  expect({ stdout, status }).toEqual({ stdout: '\n', status: 125 });
});
