import { expect, test } from 'vitest';
import { realAgents } from '../support/real-agents.js';
import { office } from '../tasks/office.js';

test.for(['claude', 'codex'])(
  '%s adds a watch from its sandbox, and hears the event in the same conversation',
  async (name) => {
    const shop = await office();
    const { mock, config, env } = await realAgents(shop, [name]);
    shop.configure(config);
    mock.script.scenario = 'text';
    const recall = (history) => ({ say: ['APRICOT', 'build 42'].filter((word) => history.includes(word)).join(', ') });
    mock.play([
      { shell: `echo 'echo "build $((6 * 7))"' > wait.sh; vp watch add --message "It is built" -- sh wait.sh` },
      recall,
      recall,
    ]);

    const { sessionId } = await shop.create([name, 'Remember APRICOT', '--provider', 'mock'], { env });
    expect(await shop.settled()).toMatchObject([
      { sessionId, status: 'completed', detail: 'APRICOT' },
      { sessionId, status: 'completed', detail: 'APRICOT, build 42' },
    ]);
  },
);
