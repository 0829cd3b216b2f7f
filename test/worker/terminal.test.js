import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { needPrograms } from '../support/sandboxes.js';
import { workshop } from '../support/workshop.js';

test("on a terminal a spinner shows the card, the step, the time and the agent's latest output", async (context) => {
  needPrograms(context, 'script');
  const shop = await workshop();
  const gate = shop.gate();
  shop.setScript(`echo "Reading the code"; ${gate.wait}; echo x > x`);
  await shop.plan();
  // `script` gives the command a terminal. Its own input never ends, as a person's does not.
  const onTerminal = shop.write(
    'on-terminal',
    `mkfifo ${join(shop.root, 'keys')}; exec script -qefc "stty cols 100; $*" /dev/null <> ${join(shop.root, 'keys')}`,
  );

  const worker = shop.startWork([], { through: ['sh', onTerminal], env: { TERM: 'xterm' } });
  await worker.until(/VP-1 · agent running · \d+s · \S*Reading the code/);
  gate.open();

  const shown = stripVTControlCharacters((await worker.done).stdout);
  expect(shown).toMatch(/^Connected to the embedded board/);
  expect(shown).toMatch(/Handed over 1 task\(s\), gave back 0\.\r\n$/);
});
