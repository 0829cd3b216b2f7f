// The console in real Chromium, with real daemons that have homes of their own.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { consoleRig } from '../support/console.js';
import { visit } from './visit.js';

const MARKUP = '<img src=/x onerror="window.ran=1">';

test('a person starts a run on one machine, watches it, and hands its workspace off to another', async () => {
  const { server, runner, online } = await consoleRig();
  const [first, second] = [await runner(), await runner()];
  const gate = first.gate();
  first.setScript(`grep -o 'Say .*'; ${gate.wait}; echo x >> work.txt; git add -A; git commit -qm Work; echo Finished`);
  const { page, press, sees } = await visit(server.link);
  const go = (name) => page.getByRole('link', { name, exact: true }).click();
  await page.goto(`${server.url}/#VP/runs`);
  await sees('Connect a machine');
  first.daemon();
  const [{ name }] = await online();

  await go('New run');
  await page.getByLabel(/^Branch/).fill('greeting');
  await page.getByLabel(/^Agent/).selectOption('mine');
  await page.getByLabel(/^Prompt/).pressSequentially(`Say ${MARKUP} to @mi`);
  await page.keyboard.press('Enter');
  await page.keyboard.press('Control+Enter');
  const log = page.getByRole('log');
  await log.getByText(`Say ${MARKUP} to @<mine>`).waitFor();
  gate.open();
  await log.getByText('Finished').waitFor();
  await page.getByRole('dialog').getByText('Completed', { exact: true }).waitFor();

  await page.getByLabel(/^Follow-up/).fill('Say more');
  await press('Send');
  await log.getByText('Say more').waitFor();
  await press('Cancel run');
  await page.getByRole('dialog').getByText('Cancelled', { exact: true }).waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole('list', { name: 'Runs' }).getByText('2 messages').waitFor();

  const bytes = Buffer.from([0, 255, 13, 10, 128]);
  first.write(join(first.repo, 'logo.bin'), bytes);
  first.write(join(first.repo, 'README.md'), `${MARKUP}\n`);
  second.daemon();
  await go('Machines');
  const [here, there] = [name, `${name}-2`].map((name) => page.getByRole('region', { name, exact: true }));
  const act = (machine, name) => machine.getByRole('button', { name, exact: true }).click();
  await act(here, 'Show');
  await here.getByText(`+${MARKUP}`).waitFor();
  await here.getByText('2 changed files').waitFor();
  page.once('dialog', (dialog) => dialog.dismiss());
  await act(here, 'Reset');
  page.once('dialog', (dialog) => dialog.accept());
  await act(here, 'Hand off');
  await here.getByText('Hand off: done').waitFor();
  await here.getByText('Clean', { exact: true }).waitFor();
  await act(there, 'Receive');
  await act(there, 'Receive greeting here');
  await there.getByText('Receive: done').waitFor();

  expect(readFileSync(join(second.repo, 'logo.bin'))).toEqual(bytes);
  expect([second.g('log', '--format=%s'), first.g('status', '-s')]).toEqual(['Work\nStart', '']);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});

test('on a phone, a queued run says why, and an order whose reply was lost is not given twice', async () => {
  const { server, get } = await consoleRig();
  const long = 'long'.repeat(60);
  const workspaces = [{ name: long, path: `/${long}`, branch: long, busy: true }];
  await server.ok('POST /api/machines/sync', {
    projectId: 'VP',
    key: 'k'.repeat(43),
    name: long,
    agents: [long],
    workspaces,
  });
  const phone = { viewport: { width: 360, height: 700 }, hasTouch: true, colorScheme: 'dark' };
  const { page, press, sees } = await visit(server.link, phone);
  const overflow = () =>
    page.evaluate(
      () => Math.max(...[...document.querySelectorAll('html, dialog')].map((box) => box.scrollWidth)) - innerWidth,
    );
  await page.goto(`${server.url}/#VP/runs/new`);
  await page.getByLabel(/^Prompt/).fill(long);
  await page.reload();
  await page.route('**/api/runs', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press('Start run');
  await sees('The board did not answer');
  expect(await overflow()).toBe(0);
  await press('Start run');
  await page.getByRole('dialog').getByText('No free workspace (1 online, all busy)').waitFor();
  expect((await get('runs?projectId=VP')).items).toMatchObject([{ prompt: long }]);
  expect(await overflow()).toBe(0);

  await press('Cancel run');
  await press('Start again');
  expect(await page.getByLabel(/^Prompt/).inputValue()).toBe(long);
  await page.goto(`${server.url}/#VP/machines`);
  await sees('In use');
  expect([await page.getByRole('button', { name: 'Reset' }).isDisabled(), await overflow()]).toEqual([true, 0]);
});
