// The served board's page in Chromium, with 1,000 cards.
import { createInterface } from 'node:readline';
import { launchChromium } from '../web/chromium.js';
import { withMachine } from './machine.js';
import { alternate, ROUNDS, timed } from './measure.js';

const CARDS = 1000;
const COLUMNS = ['ready', 'planned', 'review', 'done'];

export async function pageRows() {
  return withMachine({ files: 1 }, async (machine) => {
    for (let n = 0; n < CARDS; n++) {
      const fields = { title: `Card ${n}`, details: 'Some details. '.repeat(20), labels: ['bench'] };
      await machine.board.add('VP', fields, COLUMNS[n % COLUMNS.length]);
    }
    const link = await signInLink(machine.start(['board', 'serve', '--port', '0']).child);
    const { origin } = new URL(link);
    const browser = await launchChromium();
    try {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      await page.goto(link);
      const headers = { 'x-session-key': await page.evaluate(() => localStorage.getItem('session-key')) };
      const [paint, change] = await alternate(
        ROUNDS,
        async () => {
          await page.goto(origin, { waitUntil: 'commit' });
          const painted = await page.evaluate(paintedWith, 'Card 0');
          await page.waitForLoadState();
          return painted;
        },
        (round) =>
          timed(async () => {
            const title = `Changed ${round}`;
            const seen = page.evaluate(paintedWith, title);
            await page.request.patch(`${origin}/api/ideas/VP-2`, { headers, data: { title }, failOnStatusCode: true });
            await seen;
          }),
      );
      return [
        { measure: 'Page: first paint of 1,000 cards', value: Math.round(paint), unit: 'ms' },
        { measure: 'Page: a change shows among 1,000 cards', value: Math.round(change), unit: 'ms' },
      ];
    } finally {
      await browser.close();
    }
  });
}

function signInLink({ stdout }) {
  return new Promise((resolve, reject) => {
    createInterface({ input: stdout })
      .on('line', (line) => line.includes('/login') && resolve(line.split(' ').at(-1)))
      .on('close', () => reject(new Error('vp board serve ended with no sign-in link.')));
  });
}

/** Runs in the page. Gives the time from the start of navigation to the end of the first frame with this card. */
async function paintedWith(title) {
  do await new Promise(requestAnimationFrame);
  while (![...document.querySelectorAll('.tile .title')].some(({ textContent }) => textContent === title));
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now();
}
