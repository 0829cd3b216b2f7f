// The page in real Chromium, served by a real `vp board serve`.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { PASSWORD, served } from '../server/served.js';
import { scratch } from '../support/scratch.js';
import { workshop } from '../support/workshop.js';
import { browser, visit } from './visit.js';

async function board(options) {
  const server = await served();
  const seen = await visit(server.link, options);
  await seen.page.goto(`${server.url}/#VP`);
  return { server, ...seen };
}

test('a person plans a card, watches it run, reads its diff, sends it back and accepts it', async () => {
  const shop = await workshop();
  const server = await served({ machine: shop });
  const gate = shop.gate();
  shop.setScript(`if grep -q 'Say it louder'; then echo HELLO > greeting.txt
    else echo 'Looking around'; ${gate.wait}; echo hello > greeting.txt; fi
    git add -A && git commit -qm Greet && echo 'Wrote the greeting'`);
  shop.startWork(['--poll', '1h', '--verify', 'echo All is well']);
  const { page, tile, press, sees } = await visit(server.link);
  await page.goto(`${server.url}/#VP`);

  await page.getByRole('link', { name: 'Add card' }).click();
  await page.getByLabel(/^Title/).fill('Greet the reader');
  await page.getByLabel('Acceptance criteria').fill('It is friendly');
  await page.getByLabel('Repository folder').fill(shop.repo);
  await press('Add card');
  await page.getByRole('list', { name: 'Workers' }).getByText('Agent running').waitFor();
  await tile('In Progress', 'VP-1').click();
  await page.getByRole('log').getByText('Looking around').waitFor();
  gate.open();
  await page.getByRole('log').getByText('Wrote the greeting').waitFor();

  await press('Diff');
  await sees(/^\+hello$/);
  await press('Rework');
  await page.getByLabel('What should change?').fill('Say it louder');
  await press('Send back');
  await sees(/^\+HELLO$/);
  await press('Overview');
  await page.getByText('Passed').first().click();
  await sees(/^All is well/);
  await press('History');
  await sees('Say it louder');
  await press('Accept');
  await tile('Done', 'VP-1').waitFor();
  expect(shop.g('show', 'main:greeting.txt')).toBe('HELLO');
});

test('text from cards and agents stays text, and a question is answered', async () => {
  const { server, page, tile, press, sees } = await board();
  const text = '<img src=/x onerror="window.ran=1"><script>window.ran=1</script>[a](javascript:ran=1)';
  const as = { assignee: text };
  await server.plan({ title: text, details: text, labels: [text], acceptanceCriteria: [text] });
  await server.ok('POST /api/workers', { projectId: 'VP', name: text });
  await server.ok('POST /api/board/claim', { projectId: 'VP', ...as });
  await server.ok('POST /api/board/VP-1/handover', { ...as, branchName: text, headSha: 'abcd' });
  await server.ok('POST /api/board/VP-1/rework', { feedback: text });
  await server.ok('POST /api/board/claim', { projectId: 'VP', ...as });
  await server.ok('POST /api/board/VP-1/release', { ...as, outcome: 'needs_input', note: text });
  const verify = { verifyCommand: text, verifyExitCode: 1, verifyOutput: text };
  await server.ok('POST /api/ideas/VP-1/runs', { outcome: 'failed', summary: text, failureReason: text, ...verify });
  const run = { id: 'a', kind: 'agent', title: text, status: 'completed', startedAt: new Date().toISOString() };
  await server.ok('POST /api/ideas/VP-1/transcripts', { ...run, sequence: 1, text });
  const patch = `diff --git a/a b/a\n@@ -0,0 +1 @@\n+${text}\n`;
  await server.ok('PUT /api/ideas/VP-1/diff', { headSha: 'abcd', truncated: false, text: patch });

  await tile('Planned', 'VP-1').click();
  for (const [view, part] of Object.entries({
    Overview: '.log',
    Diff: '.added',
    Transcript: '.log',
    History: '.history',
  })) {
    await press(view);
    await page.locator(part, { hasText: text }).waitFor();
    expect(await page.locator('body script, img[onerror], a:not([href^="#"])').count()).toBe(0);
  }
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  await page.getByLabel('Your answer').fill('Use the second');
  await press('Send answer');
  await page.locator('.history').getByText('Use the second').waitFor();
  await sees('Nothing needs you');
});

test('a card moves by dragging and by keys, and a running one only after a warning', async () => {
  const { server, page, column, tile, press } = await board();
  await server.plan({}, 'ready');
  const moves = [];
  page.on('request', (request) => request.method() === 'PATCH' && moves.push(request.postDataJSON().column));
  await tile('Ready', 'VP-1').focus();
  for (const key of ['Space', 'ArrowRight', 'Escape', 'Space', 'ArrowRight', 'ArrowRight', 'ArrowRight', 'Space'])
    await page.keyboard.press(key);
  await tile('Review', 'VP-1').and(page.locator(':focus')).waitFor();
  await tile('Review', 'VP-1').dragTo(column('Planned'));
  await tile('Planned', 'VP-1').waitFor();

  await server.ok('POST /api/board/claim', { projectId: 'VP', assignee: 'runner' });
  const warning = page.waitForEvent('dialog').then((dialog) => dialog.dismiss().then(() => dialog.message()));
  await tile('In Progress', 'VP-1').dragTo(column('Done'));
  expect(await warning).toContain('a move ends that run');
  await tile('In Progress', 'VP-1').click();
  await press('Cancel run');
  await tile('Planned', 'VP-1').waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(moves).toEqual(['review', 'planned']);
});

test('an edit outlives a reload, and replaces a change made elsewhere only when told to', async () => {
  const { server, page, tile, press, sees } = await board();
  await server.plan({ title: 'First' });
  await tile('Planned', 'VP-1').click();
  await press('Edit');
  await page.getByLabel(/^Title/).fill('Mine');
  await page.getByLabel('Depends on').fill('9');
  await server.ok('PATCH /api/ideas/VP-1', { title: 'Theirs', details: 'Their details' });
  await page.reload();
  await sees('Changed elsewhere while you were typing, to: Theirs');
  await press('Save');
  await sees('Choose which version to keep');
  await press('Keep mine');
  await press('Save');
  await sees('There is no task "VP-9"');
  await page.getByLabel('Depends on').fill('');
  await press('Save');
  await page.getByRole('heading', { name: 'Mine' }).waitFor();
  expect((await server.ok('GET /api/ideas/VP-1')).item).toMatchObject({ title: 'Mine', details: 'Their details' });
});

test('a page that is out of date neither saves over a change nor accepts a commit that it has not shown', async () => {
  const { server, page, tile, press, sees } = await board();
  async function handOver(headSha) {
    await server.ok('PATCH /api/board/VP-1', { column: 'planned' });
    await server.ok('POST /api/board/claim', { projectId: 'VP', assignee: 'runner' });
    await server.ok('POST /api/board/VP-1/handover', { assignee: 'runner', branchName: 'work', headSha });
  }
  await server.plan({ title: 'First' });
  await handOver('aaaa');
  await page.route('**/api/events*', () => {});
  await page.reload();
  await tile('Review', 'VP-1').click();
  await press('Edit');
  await page.getByLabel(/^Title/).fill('Mine');
  await server.ok('PATCH /api/ideas/VP-1', { title: 'Theirs' });
  await press('Save');
  await sees('Changed elsewhere while you were typing, to: Theirs');
  await page.getByRole('heading', { name: 'Theirs' }).waitFor();
  await press('Discard');
  await handOver('bbbb');
  await press('Accept');
  await sees('Task VP-1 was changed');
  const { item } = await server.ok('GET /api/board/VP-1');
  expect([item.title, item.accept]).toEqual(['Theirs', undefined]);
  await press('Close');
  await tile('Review', 'VP-1').and(page.locator(':focus')).waitFor();
});

test('a long column is drawn in parts, and the filter finds a card that is not drawn', async () => {
  const { server, page, tile, press } = await board();
  for (let n = 1; n <= 52; n++) await server.plan({ labels: [`label-${n}`] });
  const more = page.getByRole('button', { name: 'Show more (2)' });
  await more.waitFor();
  expect(await page.locator('.tile').count()).toBe(50);
  await page.getByLabel('Filter cards').fill('LABEL-52');
  await tile('Planned', 'VP-52').waitFor();
  expect(await page.locator('.tile').count()).toBe(1);
  await page.getByLabel('Filter cards').fill('');
  await press('Show more (2)');
  await tile('Planned', 'VP-51').waitFor();
});

test('on a phone, a person moves a card, pauses, resumes and stops a worker', async () => {
  const { server, page, tile, press, sees } = await board({ viewport: { width: 360, height: 740 }, hasTouch: true });
  await server.plan({ title: 'Wide'.repeat(50) });
  const { item } = await server.ok('POST /api/workers', { projectId: 'VP', name: 'runner' });
  const orders = async () =>
    (await server.ok(`POST /api/workers/${item.id}/heartbeat`, { status: 'idle' })).instructions.map(
      ({ type }) => type,
    );
  await tile('Planned', 'VP-1').tap();
  for (const name of ['Move', 'Done', 'Close', 'Done 1']) await page.getByRole('button', { name, exact: true }).tap();
  await tile('Done', 'VP-1').waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await press('Pause');
  await sees('Paused.');
  expect(await orders()).toEqual(['pause']);
  await press('Resume');
  await page.getByText('Paused.').waitFor({ state: 'detached' });
  await press('Stop runner');
  await sees('Stopping');
  expect(await orders()).toEqual(['stop']);
});

test('a person signs in, creates a first project, and is told when the board goes and when it has forgotten them', async () => {
  const machine = scratch();
  const serve = (port) => machine.start(['board', 'serve', '--port', port], { env: { VP_ADMIN_PASSWORD: PASSWORD } });
  const first = serve('0');
  const [, url, port] = await first.until(/(http:\S+:(\d+))\/login/);
  const { page, press, sees } = await visit(url);
  async function signIn(password) {
    await page.getByLabel('Password').fill(password);
    await press('Sign in');
  }
  await signIn('wrong');
  await sees('Wrong user name or password');
  await signIn(PASSWORD);
  await page.getByLabel('Name').fill('Shop');
  await page.getByLabel('Key').fill('sh');
  await press('Create project');
  await sees('Add a card to begin');

  first.child.kill();
  await first.done;
  await sees('The connection to the board is lost');
  await machine.ok(['board', 'add', 'Added meanwhile', '--project', 'SH']);
  serve(port);
  await signIn(PASSWORD);
  await sees('Added meanwhile');
  const status = async (headers) => (await page.request.get(`${url}/api/projects`, { headers })).status();
  const key = { 'x-session-key': await page.evaluate(() => localStorage.getItem('session-key')) };
  expect([await status({}), await status(key)]).toEqual([401, 200]);
  await press('Shop');
  await press('Sign out');
  await sees('You are signed out');
  expect(await status(key)).toBe(401);
});

test('what another port of the host is sent signs nobody in, while a reload and a second tab stay signed in', async () => {
  const server = await served();
  const preview = createServer((request, response) => response.end(request.headers.cookie)).listen(0, '127.0.0.1');
  await once(preview, 'listening');
  onTestFinished(() => preview.close().closeAllConnections());
  const page = await (await browser.newContext()).newPage();
  onTestFinished(() => page.context().close());
  await page.goto(server.link);
  expect(await page.evaluate(() => location.href)).toBe(`${server.url}/`);

  const tab = await page.context().newPage();
  const cookie = await (await tab.goto(`http://127.0.0.1:${preview.address().port}`)).text();
  expect(cookie).toMatch(/^vibepod_session=/);
  expect((await server.send('GET /api/projects', undefined, { cookie })).status).toBe(401);

  await page.reload();
  await tab.goto(server.link);
  for (const each of [page, tab]) await each.getByText('Add a card to begin').waitFor();
  await server.plan({ projectId: 'OT', title: 'Seen in both' });
  for (const each of [page, tab]) await each.getByText('Seen in both').waitFor();
});

test('an address with a key in lower case opens the card', async () => {
  const { server, page } = await board();
  await server.plan({ projectId: 'OT', title: 'Typed by hand' });
  await page.goto(`${server.url}/#ot-1`);
  await page.getByRole('dialog').getByRole('heading', { name: 'Typed by hand' }).waitFor();
  expect(await page.getByText('is not on the board').count()).toBe(0);
});
