import { expect, test } from 'vitest';
import { served } from '../server/served.js';
import { office } from '../tasks/office.js';

const ASKING = ['stub', 'stub: ask-then-finish'];

async function parked(options) {
  const shop = await office({ config: { answerSeconds: 0.2 }, ...options });
  const run = await shop.finish(ASKING);
  const [request] = await shop.json(['inbox']);
  expect([run.status, request]).toMatchObject(['needs-input', { status: 'parked', runId: run.id }]);
  await shop.settled();
  return { shop, run, request };
}

test("an answer to a parked task's question starts the daemon, and resumes its session", async () => {
  const { shop, run, request } = await parked();

  await shop.cli(['inbox', 'answer', request.id, 'Yes']);

  expect(await shop.settled()).toMatchObject([{ id: run.id }, { status: 'completed', sessionId: run.sessionId }]);
});

test("a parked task's question can be dismissed, which starts nothing", async () => {
  const { shop, request } = await parked();

  await shop.cli(['inbox', 'dismiss', request.id]);

  expect([await shop.json(['inbox']), (await shop.settled()).length]).toEqual([[], 1]);
});

test("the page's answer resumes a parked task of the board's own machine", async () => {
  const shop = await office({ config: { answerSeconds: 0.2 } });
  const { ok, signIn } = await served({ machine: shop, program: true });
  await shop.finish([...ASKING, '--project', 'VP']);
  await shop.settled();
  const [{ id }] = (await ok('GET /api/requests')).items;

  await ok(`POST /api/requests/${id}/decision`, { status: 'answered', answer: 'Yes' }, await signIn());

  expect((await shop.settled()).map(({ status }) => status)).toEqual(['needs-input', 'completed']);
});

test("a daemon on another machine has its parked task resumed by the board's answer", async () => {
  const { url, token, ok, signIn } = await served({ program: true });
  const shop = await office({ config: { answerSeconds: 0.2, board: { url, token } } });
  await shop.start(['daemon']).until(/The daemon is up/);
  await shop.finish([...ASKING, '--project', 'VP']);
  const [{ id, status }] = (await ok('GET /api/requests')).items;

  await ok(`POST /api/requests/${id}/decision`, { status: 'answered', answer: 'Yes' }, await signIn());

  const next = await shop.until(() => shop.store.get('SELECT id FROM runs WHERE orderId = ?', `answer ${id}`));
  expect([status, (await shop.ended(next.id)).status, await shop.json(['inbox'])]).toEqual(['parked', 'completed', []]);
});
