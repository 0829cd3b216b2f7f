import { mkdirSync, mkdtempSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { realPathOf } from '../../src/sandbox/toolchains/files.ts';
import { LinkTrail } from '../../src/sandbox/toolchains/links.ts';
import { scratch } from '../support/scratch.js';

const LINKS = ['x', 'y', 'a/x', 'a/y'];
const path = fc
  .array(fc.constantFrom('a', 'b', 'x', 'y', '..', '.'), { minLength: 1, maxLength: 3 })
  .map((names) => names.join('/'));

test('a path resolves as the kernel resolves it, through any tangle of links', () => {
  const { root } = scratch();
  fc.assert(
    fc.property(fc.tuple(...LINKS.map(() => path)), fc.array(path, { minLength: 5 }), (targets, paths) => {
      const top = realpathSync(mkdtempSync(join(root, 'tangle-')));
      mkdirSync(join(top, 'a/b'), { recursive: true });
      for (const [index, link] of LINKS.entries()) symlinkSync(targets[index], join(top, link));
      const trail = new LinkTrail();
      for (const each of paths) expect(trail.follow(`${top}/${each}`)).toBe(realPathOf(`${top}/${each}`));
    }),
  );
});
