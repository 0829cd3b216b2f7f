import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startGitHub } from '../support/github.js';
import { morningShop } from '../support/morning.js';
import { needPrograms } from '../support/sandboxes.js';
import { COMMIT } from '../support/workshop.js';

const AMENDS = `if test -e work.txt; then echo again >> work.txt; git commit -qa --amend --no-edit; else ${COMMIT}; fi`;

async function withGitHub(options) {
  const shop = await morningShop(options);
  const [remote, github] = [shop.addRemote(), await startGitHub()];
  shop.pretendGitHub(remote.origin);
  async function again(args) {
    await shop.cli(['board', 'rework', 'VP-1', 'Once more.']);
    return shop.work(args, { env: github.env });
  }
  return { shop, github, again, ...remote, pushed: () => shop.git(remote.origin, 'rev-parse', 'vp-1') };
}

test("an amended branch replaces what we pushed, in the same pull request, but never another's commit", async () => {
  const { shop, github, again, theirs, pushed } = await withGitHub({ script: AMENDS });
  await shop.handOver(['--pr'], { env: github.env });

  expect((await again(['--pr'])).stdout).toContain('Updated the pull request');
  expect([pushed(), github.pulls.length]).toEqual([shop.at('vp-1'), 1]);

  shop.git(theirs, 'fetch', '-q');
  shop.git(theirs, 'switch', '-q', 'vp-1');
  const their = shop.commit({ 'theirs.txt': 'theirs\n' }, theirs);
  shop.git(theirs, 'push', '-q');
  // After a fetch, a lease that names no commit would let the push through.
  shop.g('fetch', '-q');
  expect((await again(['--pr'])).stdout).toMatch(/vp-1 was not pushed to origin: .*someone else/);

  const { card, reports } = await shop.show();
  expect([pushed(), card.column, card.attempts]).toEqual([their, 'review', 0]);
  expect(reports[0].summary).toContain('was not pushed');

  shop.g('branch', '-f', 'vp-1', their);
  shop.setScript(COMMIT);
  await again(['--push']);
  const built = pushed();
  expect(built).toBe(shop.at('vp-1'));
  shop.setScript(`git reset -q --hard main; ${COMMIT}`);
  await again(['--push']);
  expect(pushed()).toBe(built);
});

test('a missing remote or token, or an address that is not fit for it, is refused before any claim', async () => {
  const shop = await morningShop({ remote: true });
  const github = await startGitHub();
  await shop.plan();
  const refusal = async (flag, env) => (await shop.work([flag], { env })).stderr;

  expect(await refusal('--push')).toContain('git remote add origin URL');
  shop.addRemote();
  expect(await refusal('--pr')).toContain('Set GITHUB_TOKEN or GH_TOKEN');
  expect(await refusal('--pr', { GH_TOKEN: github.token, GITHUB_API_URL: github.api })).toContain(
    'a GitHub repository',
  );
  expect(await refusal('--pr', { ...github.env, GITHUB_API_URL: 'http://github.invalid' })).toContain('unencrypted');
  expect([shop.board.requests.filter(({ method }) => method !== 'GET'), github.requests]).toEqual([[], []]);
});

test("a failed push shows none of the remote's credentials", async () => {
  const [shop, server] = [await morningShop(), await startGitHub()];
  shop.g('remote', 'add', 'origin', `${server.api.replace('//', '//me:dummy-password@')}/app.git`);
  await shop.plan();

  const { output } = await shop.work(['--push']);

  const { card, reports } = await shop.show();
  expect([card.column, output]).toEqual(['review', expect.stringContaining('was not pushed')]);
  expect(output + JSON.stringify(reports)).not.toContain('dummy-password');
});

test('a push that outlasts the time limit costs no attempt', async () => {
  const { shop, origin } = await withGitHub();
  shop.write(join(origin, 'hooks/pre-receive'), '#!/bin/sh\nexec sleep 600\n', 0o755);
  await shop.plan();

  await shop.work(['--push', '--timeout', '10s']);

  const { card, reports } = await shop.show();
  expect([card.column, reports[0].summary]).toEqual(['review', expect.stringMatching(/not pushed.*time limit/)]);
});

test("GitHub's refusal is reported without the token, and a redirect does not carry it away", async () => {
  const { shop, github, again } = await withGitHub({ script: COMMIT });
  const elsewhere = await startGitHub();
  github.faults.push({ status: 403, body: { message: `${github.token} may not` } });
  github.faults.push({ status: 307, headers: { location: `${elsewhere.api}/repos/acme/app/pulls` } });

  await shop.handOver(['--pr'], { env: github.env });
  expect((await shop.show()).reports[0].summary).toContain('No pull request was opened for vp-1: [redacted] may not');
  await again(['--pr']);

  expect(elsewhere.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test('with no sandbox, runs still do not get the token', async () => {
  const { shop, github } = await withGitHub({ script: `env > "$SHARED/env"; ${COMMIT}` });

  await shop.handOver(['--pr', '--sandbox', 'none'], { env: github.env });

  expect([github.pulls.length, shop.read('env').includes(github.token)]).toEqual([1, false]);
});

test('Git LFS objects are pushed too', async (context) => {
  needPrograms(context, 'git-lfs');
  const shop = await morningShop({ script: `echo large > new.bin; ${COMMIT}` });
  shop.g('lfs', 'install', '--skip-repo');
  shop.commit({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
  const { origin } = shop.addRemote();

  await shop.handOver(['--push']);

  const clone = join(shop.root, 'clone');
  shop.g('clone', '-q', '-b', 'vp-1', `file://${origin}`, clone);
  expect(readFileSync(join(clone, 'new.bin'), 'utf8')).toBe('large\n');
});
