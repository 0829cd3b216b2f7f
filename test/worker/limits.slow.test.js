import { describe, expect, test } from 'vitest';
import { nightShop } from '../support/night.js';
import { loopbackOnly } from '../support/sandboxes.js';

describe.each(['claude', 'codex'])('the real %s', (name) => {
  test('keeps its work at a usage limit, is not started again, and later resumes its session', async (context) => {
    loopbackOnly(context);
    const shop = await nightShop({ remote: true });
    const { mock, flags } = await shop.real(name, { scenario: 'limit-after-work', command: 'echo walrus > draft.txt' });
    await shop.plan();

    expect(await shop.work(flags)).toMatchObject({ code: 0, stdout: expect.stringContaining('usage limit') });
    const asked = mock.requests.length;
    await shop.work(flags);
    expect([mock.requests.length, shop.g('show', 'vp-1:draft.txt')]).toEqual([asked, 'walrus']);

    Object.assign(mock.script, { scenario: 'success', command: 'touch more.txt' });
    await shop.cli(['board', 'resume']);
    await shop.work(flags);

    expect(await shop.story()).toMatchObject({ column: 'review', reports: ['usage_limit', 'done'] });
    expect(JSON.stringify(mock.requests.at(-1).body)).toMatch(/echo walrus.*touch more/);
  });

  test.for([
    ['expired-login', `vp login ${name}`],
    ['no-credit', 'no credit left'],
    ['server-error', 'cannot reach its model'],
  ])('costs twenty cards no attempt on %s', async ([scenario, advice], context) => {
    loopbackOnly(context);
    const shop = await nightShop({ remote: true });
    const { flags } = await shop.real(name, { scenario });
    shop.planMany(20);

    expect(await shop.work(flags)).toMatchObject({ code: 1, stdout: expect.stringContaining(advice) });

    expect(await shop.story()).toMatchObject({ attempts: 0, history: ['claimed', 'released'] });
    expect(await shop.json(['task', 'list'])).toHaveLength(1);
  });
});
