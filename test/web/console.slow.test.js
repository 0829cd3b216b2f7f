// The console in real Chromium, with real daemons that have homes of their own.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { consoleRig } from '../support/console.js';
import { COMMIT_HELLO, gate } from '../support/mock-model.js';
import { MOCK_KEY, realAgents } from '../support/real-agents.js';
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

test.for(['claude', 'codex'])('the real %s is started, answered and steered from the page', async (name) => {
  const { server, runner, online, until } = await consoleRig();
  const machine = await runner();
  const { mock, config } = await realAgents(machine, [name]);
  const [vendor, path] = name === 'claude' ? ['ANTHROPIC', ''] : ['OPENAI', '/v1'];
  Object.assign(config.agents[name].env, { [`${vendor}_BASE_URL`]: mock.url + path, [`${vendor}_API_KEY`]: MOCK_KEY });
  machine.configure({ ...config, board: machine.address });
  const held = gate();
  const recall = (history) => ({ say: `I heard ${history.match(/APRICOT|BANANA|CHERRY/g)?.at(-1)}.` });
  const question = { vp: 'ask', input: { text: 'Which fruit?' } };
  mock.play([question, { shell: COMMIT_HELLO }, { shell: 'true', hold: held }, recall, recall]);
  machine.daemon();
  await online();
  const { page, press, sees } = await visit(server.link);
  const sheet = page.getByRole('dialog');

  await page.goto(`${server.url}/#VP/runs/new`);
  await page.getByLabel(/^Agent/).selectOption(name);
  await page.getByLabel(/^Branch/).fill('fruit');
  await page.getByLabel(/^Prompt/).fill('Think of an APRICOT');
  await press('Start run');
  await sheet.getByText('Which fruit?').first().waitFor();
  const address = page.url();
  await page.goto(`${server.url}/#VP`);
  await page.getByRole('heading', { name: '1 in the inbox' }).waitFor();
  await page.goto(address);
  await sheet.getByLabel('Your reply').fill('A BANANA');
  await page.keyboard.press('Control+Enter');
  await held.reached;
  expect(mock.heard()).toContain('A BANANA');
  await page.getByLabel(/^Follow-up/).fill('Make it a CHERRY');
  await press('Send');
  await until('runs?projectId=VP', ({ items }) => items.filter(({ status }) => status === 'running').length === 2);
  held.release();

  await sheet.getByText('Completed', { exact: true }).waitFor();
  await sees('I heard CHERRY.');
  await sees('joined this turn: Make it a CHERRY');
  expect([machine.g('log', '--format=%s', 'fruit'), mock.requests.length]).toEqual(['Add hello.txt\nStart', 4]);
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
