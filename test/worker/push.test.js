import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fenced } from '../../src/worker/landing/pull-request-text.ts';
import { startGitHub } from '../support/github.js';
import { eventsIn, morningShop, OWN_FILE } from '../support/morning.js';

test('--pr pushes the verified commit and opens one pull request, though the reply is lost', async () => {
  const shop = await morningShop({ remote: true, script: `env > "$SHARED/env"; ${OWN_FILE}; echo '\`\`\` @everyone'` });
  const [{ origin }, github] = [shop.addRemote(), await startGitHub()];
  shop.pretendGitHub(origin);
  github.faults.push('drop');
  await shop.plan('Ask @someone');

  const result = await shop.work(['--pr', '--json', '--verify', 'env >> "$SHARED/env"'], { env: github.env });

  expect(eventsIn(result, 'pushed', 'pull-request')).toMatchObject([{ commit: shop.at('vp-1') }, { number: 1 }]);
  expect(shop.git(origin, 'rev-parse', 'vp-1')).toBe(shop.at('vp-1'));
  expect(github.pulls).toMatchObject([{ head: 'acme:vp-1', base: 'main', title: 'VP-1: Ask @\u2060someone' }]);
  expect(github.pulls[0].body).toContain('\n````text\nDone.\n``` @everyone\n````\n');
  expect((await shop.show()).reports[0].summary).toContain(github.pulls[0].html_url);
  expect(shop.read('env') + result.output).not.toContain(github.token);
});

test('no text can end its code block early', () => {
  const text = fc.string({ unit: fc.constantFrom('`', '```', '\n', ' ', '@a', '~~~') });
  fc.assert(
    fc.property(text, (said) => {
      const lines = fenced(said).split('\n');
      expect(lines[0]).toBe(`${lines.at(-1)}text`);
      expect(lines.slice(1, -1).join('\n')).not.toContain(lines.at(-1));
    }),
  );
});
