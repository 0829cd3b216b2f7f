// The inbox in real Chromium, served by a real `vp board serve`.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { postNotice } from '../../src/runs/requests/notices.ts';
import { served } from '../server/served.js';
import { COMMIT_HELLO } from '../support/mock-model.js';
import { kill, nightShop } from '../support/night.js';
import { launchChromium } from '../web/chromium.js';
import { ASKS, deskOn, SCOPE } from './rig.js';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

async function visit(machine, options) {
  const server = await served({ machine });
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  onTestFinished(() => context.close().then(() => expect(faults).toEqual([])));
  await page.goto(server.link);
  await page.goto(`${server.url}/#VP`);
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  return {
    server,
    page,
    button,
    strip: page.getByRole('region', { name: 'Waiting for you' }),
    sheet: page.getByRole('dialog'),
  };
}

test.each(['claude', 'codex'])('the real %s asks a question and a permission, which the page decides', async (name) => {
  const shop = await nightShop();
  const { flags, mock } = await shop.real(name);
  const { page, button, strip } = await visit(shop);
  mock.play([{ vp: 'ask', input: { text: 'Which colour?' } }, { shell: COMMIT_HELLO }, { say: 'Done.' }]);
  await shop.plan();
  const worker = shop.startWork([...flags, '--permissions', 'ask']);

  await strip.getByLabel('Your reply').fill('A dark teal');
  await button('Inbox 1').waitFor();
  await page.keyboard.press('Control+Enter');
  await strip.getByText(COMMIT_HELLO).waitFor();
  await button('Allow once').click();

  expect((await worker.done).stdout).toMatch(
    /Answered by admin: A dark teal[\s\S]*Allowed once by admin[\s\S]*Handed VP-1 over/,
  );
  expect(mock.heard()).toContain('A dark teal');
  await strip.waitFor({ state: 'detached' });
});

test("a dead worker's request leaves the page, and a parked one is answered from the keyboard", async () => {
  const shop = await nightShop({ script: ASKS });
  const { page, button, strip, sheet } = await visit(shop);
  await shop.plan();
  const worker = shop.startWork();
  await strip.getByText('Which colour?').waitFor();
  expect(await page.title()).toMatch(/^\(1\) /);

  await kill(worker);
  await strip.waitFor({ state: 'detached' });
  await shop.work(['--answer-wait', '0']);
  await button('Inbox 1').waitFor();
  await page.keyboard.press('i');
  await sheet.getByText('Parked until you answer').waitFor();
  for (const key of ['Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await sheet.getByText('Nothing waits for you.').waitFor();

  await shop.work();
  expect(shop.g('show', 'vp-1:answer.txt')).toBe('Red');
});

test('on a phone, text stays text and fits, and rules and notices can be cleared', async () => {
  const { server, page, button, strip, sheet } = await visit(undefined, {
    viewport: { width: 360, height: 740 },
    colorScheme: 'dark',
  });
  const desk = await deskOn(server.machine);
  const markup = `<img src=x onerror=alert(1)> ${'w'.repeat(150)}`;
  for (const text of [markup, 'Another']) postNotice(server.store, { scope: SCOPE, text });
  const [answer, verdict] = [desk.ask({ text: markup, choices: [markup] }), desk.bash('npm run build')];

  await strip.getByText('Add a pattern or a reason').click();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await strip.getByLabel('Allow all that matches').fill('make *');
  await button('Always').click();
  await strip.getByRole('alert').getByText('does not cover').waitFor();
  await strip.getByLabel('Allow all that matches').fill('npm run *');
  await button('Always').click();
  await button(markup).click();
  expect([await answer, await verdict]).toEqual([markup, { allow: true }]);

  await button('Inbox 2').click();
  await sheet.getByText(markup).waitFor();
  await button('Dismiss 2 notices').click();
  await button('Revoke Bash npm run *').click();
  await sheet.getByText('Always allowed').waitFor({ state: 'detached' });
  await sheet.getByText('Nothing waits for you.').waitFor();
});
