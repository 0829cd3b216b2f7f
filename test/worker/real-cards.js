import { expect } from 'vitest';
import { SUMMARY } from '../support/mock-model.js';
import { MOCK_KEY, realAgent } from '../support/real-agents.js';
import { workshop } from '../support/workshop.js';

// It needs the commit, and no model key.
const VERIFY = 'grep hello hello.txt && ! env | grep dummy && id -u';

/** A workshop with one Planned card, and a real agent that talks to the scripted model. */
export async function realCard(name, { settings, script, ...on } = {}) {
  const shop = await workshop(on);
  const real = await realAgent(shop, name, { script, settings: { image: shop.image, ...settings } });
  shop.configure(real.config);
  await shop.plan('Greet the reader');

  async function expectHandOver(flags = [...real.flags, '-e', 'MOCK_KEY']) {
    const { code, output } = await shop.work([...flags, '--once', '--verify', VERIFY], { env: real.env });

    const { card, reports } = await shop.show();
    expect([code, card.column], output).toEqual([0, 'review']);
    expect(reports).toMatchObject([
      {
        agent: name,
        summary: expect.stringContaining(SUMMARY),
        commits: [{ sha: shop.g('rev-parse', 'vp-1'), subject: 'Add hello.txt' }],
        verifyExitCode: 0,
        verifyOutput: `hello\n${shop.uid}\n`,
      },
    ]);
    expect(JSON.stringify(real.mock.requests[0].body)).toContain('Greet the reader');
    expect(output).not.toContain(MOCK_KEY);
  }

  return { ...real, shop, expectHandOver };
}
