import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { START, travellers, WORK } from '../support/travellers.js';
import { expectRoundTrips } from './round-trip.js';

test('work arrives on another machine byte for byte, and only then is the first one reset', async () => {
  const { traveller, handoffs, there, server } = await travellers(START);
  const [here, away] = await Promise.all([traveller(), traveller()]);
  here.sh(`git switch -qc fix; ${WORK}`);
  const work = here.files();
  here.put('.env', 'SECRET=1\n');

  const sent = await here.must('handoff');
  const received = await away.must('receive');

  expect(away.files()).toEqual(work);
  expect(away.g('log', '--format=%s%d', '-1')).toBe('Committed (HEAD -> fix, origin/fix)');
  expect([here.status(), here.files()['.env']]).toEqual([['## fix...origin/fix'], 'file SECRET=1\n']);
  expect(here.g('rev-parse', 'HEAD')).toBe(there('rev-parse', 'fix'));
  const [{ id, files, receivedAt }] = await handoffs();
  expect([files, receivedAt]).toEqual([21, expect.any(String)]);
  expect(sent).toContain(`vp workspace receive --handoff ${id}`);
  expect(received).toMatch(/^app is on fix, at \w+, with 21 uncommitted files from /);
  expect(readFileSync(`${server.machine.stateDir}/vp.db-wal`, 'latin1')).not.toContain('app.git');
});

test('any tree of files makes the round trip', () => expectRoundTrips(3));
