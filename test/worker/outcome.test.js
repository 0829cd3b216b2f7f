import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fateOf } from '../../src/worker/claim-fate.ts';
import { RULES, releaseOf, ruleOf, verdictOf } from '../../src/worker/outcome.ts';
import { signatureOf } from '../../src/worker/repeats.ts';
import { startHttpBoard } from '../support/http-board.js';

const KINDS = Object.keys(RULES);

test('only finished work is handed over, and only a fault of the card is counted or blocks it', () => {
  fc.assert(
    fc.property(fc.constantFrom(...KINDS), fc.constantFrom('planned', 'blocked'), (kind, onFail) => {
      const rule = ruleOf({ kind });
      const release = releaseOf({ kind }, onFail);
      const verdict = verdictOf({ kind });

      expect([rule.action === 'hand-over', verdict === 'approve']).toEqual([kind === 'done', kind === 'approved']);
      expect(rule.report === 'done').toBe(kind === 'done' || verdict === 'approve' || verdict === 'rework');
      if (rule.pauses) expect([release, rule.resumes]).toEqual(['released', true]);
      if (rule.fatal || rule.report === 'cancelled') expect(['released', undefined]).toContain(release);
      if (rule.resumes) expect(release).not.toBe('failed');
      // A card that comes straight back would otherwise starve the rest.
      if (release === 'failed') expect([onFail, rule.yields, rule.mayRepeat]).toEqual(['planned', true, true]);
    }),
    { numRuns: 500 },
  );
});

test('the documentation lists every outcome', () => {
  const page = readFileSync(new URL('../../docs/reliability.md', import.meta.url), 'utf8');

  expect(KINDS.filter((kind) => !page.includes(`\`${kind}\``))).toEqual([]);
});

test("a claim's fate is read from history rightly, whatever else happens to the card", async () => {
  const board = await startHttpBoard({ maxAttempts: 2 });
  const post = (key, action, body) => board.call('POST', `/api/board/${key}/${action}`, body);
  const byHolder = (action, more) => (key, assignee) => post(key, action, { assignee, ...more }) && 'us';
  const endings = [
    byHolder('handover'),
    ...['failed', 'blocked', 'released'].map((outcome) => byHolder('release', { outcome, note: 'Why' })),
    (key) => board.expire(key) ?? 'expiry',
    (key) => post(key, 'cancel', {}) && 'others',
    (key) => board.call('PATCH', `/api/board/${key}`, { column: 'ready' }) && 'others',
  ];
  const claims = fc.array(fc.tuple(fc.constantFrom('night', 'day'), fc.constantFrom(...endings)), { maxLength: 5 });

  fc.assert(
    fc.property(claims, (rounds) => {
      const { key } = board.plan();
      const fate = () => fateOf(board.history(key), 'night');
      let expected = { by: 'others' };
      for (const [assignee, end] of rounds) {
        const { column, blockedAt } = board.card(key);
        if (column !== 'planned' || blockedAt) board.call('PATCH', `/api/board/${key}`, { column: 'planned' });
        board.call('POST', '/api/board/claim', { projectId: 'VP', assignee, task: key });
        if (assignee === 'night') expected = { by: 'nobody' };
        else if (expected.by === 'expiry') expected.untouched = false;
        expect(fate()).toMatchObject(expected);

        const by = end(key, assignee);
        if (assignee === 'night') expected = { by, ...(by === 'expiry' && { untouched: true }) };
        expect(fate()).toMatchObject(expected);
      }
      board.remove(key);
    }),
  );
  await board.close();
});

test('failures are the same when only the card, the times and the ids differ, and not when their words do', () => {
  const run = fc.record({
    number: fc.integer({ min: 1, max: 9999 }),
    ms: fc.nat(),
    id: fc.stringMatching(/^[0-9a-f]{12}$/),
  });
  const sign = ({ number, ms, id }, words) =>
    signatureOf(
      { task: { key: `VP-${number}`, title: `Task ${number}` }, branch: `vp-${number}` },
      {
        kind: 'verify-failed',
        reason: `VP-${number} on vp-${number}: ${words} in /tmp/${id}/a after ${ms}ms, run ${id}`,
      },
    );

  fc.assert(
    fc.property(run, run, (one, other) => {
      expect(sign(one, 'connection refused')).toBe(sign(other, 'connection refused'));
      expect(sign(one, 'connection refused')).not.toBe(sign(other, 'wrong total'));
    }),
  );
});
