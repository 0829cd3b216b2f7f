// What an agent leaves in a checkout that it was lent must not run on the host, or lead a later run out of it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copyOwnFile } from '../../src/workspaces/own-file.ts';
import { checkout } from '../support/checkout.js';
import { SYSTEM_PATH } from '../support/scratch.js';
import { COMMIT, workshop } from '../support/workshop.js';

test("programs in a checkout's folder on PATH are not run by a loan, an action or a worker", async () => {
  const shop = await workshop({ files: { '.gitignore': '.venv\n' } });
  const names = ['git', 'find', 'bwrap', 'rm', 'cp', 'grep', 'xargs', 'systemd-inhibit', 'podman', 'docker'];
  for (const name of names)
    shop.write(join(shop.repo, '.venv/bin', name), `#!/bin/sh\necho ${name} >> ${shop.shared}/ran; exit 1\n`, 0o755);
  shop.write('shared/ran', '');
  shop.run('ln', ['-s', shop.repo, 'alias']);
  const env = { PATH: `${shop.repo}/.venv/bin:${shop.home}/alias/.venv/bin:${SYSTEM_PATH}` };
  await shop.plan();

  for (const args of [
    ['run', 'mine'],
    ['workspace', 'add'],
    ['workspace', 'reset'],
  ])
    await shop.cli(args, { env });
  await shop.work(['--setup', 'mkdir -p .venv; echo made > .venv/made'], { env });

  expect([shop.read('ran'), (await shop.show()).card.column]).toEqual(['', 'review']);
});

test('copy follows a link inside the checkout, and refuses one that leaves it or enters .git', async () => {
  const shop = await workshop({ files: { '.vibepod/config.yaml': 'copy: [local]' }, script: `cat local; ${COMMIT}` });
  const link = (target) => shop.run('ln', ['-sf', target, 'local'], shop.repo);
  const secret = shop.write('home/secret', 'HOST-SECRET');
  shop.write(join(shop.repo, 'own'), 'From the checkout');
  await shop.plan();

  for (const target of [secret, '.git/config']) {
    link(target);
    expect((await shop.work()).output).toMatch(/local leads to \S+, which is not a file of the checkout/);
    // As if the link had been made after the files were listed.
    await expect(copyOwnFile(shop.repo, 'local', join(shop.root, 'copy'))).rejects.toThrow('leads to');
  }
  expect([shop.starts(), existsSync(join(shop.root, 'copy'))]).toEqual([[], false]);

  link('own');
  await shop.work();
  expect((await shop.show()).reports[0].summary).toContain('From the checkout');
});

test('neither an excludes file nor an overlay is read through a link that an agent made', async () => {
  const shop = await checkout();
  const secret = shop.write('home/private/Dockerfile', 'HOST-SECRET');
  shop.g('config', 'core.excludesFile', '.ignored');
  await shop.agent(`ln -s ${secret} .ignored`);

  const { output } = await shop.agent('cat .git/info/exclude');
  expect([output.includes('HOST-SECRET'), output]).toEqual([false, expect.stringContaining('.ignored leads to')]);

  shop.run('sh', ['-ec', `rm .ignored; mkdir .vibepod; ln -s ${shop.home}/private .vibepod/overlay`], shop.repo);
  shop.configure({ agents: { mine: { image: 'localhost/none' } } });
  expect((await shop.agent('true')).stderr).toContain('leads through a link out of the checkout');
});
