import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from './chromium.js';

export let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** Each visit also holds that the page asks no other origin for anything, and breaks no rule of its policy. */
export async function visit(address, options) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options });
  const page = await context.newPage();
  const [origins, faults] = [new Set(), []];
  context.on('request', (request) => origins.add(new URL(request.url()).origin));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  onTestFinished(async () => {
    await context.close();
    expect([[...origins], faults]).toEqual([[new URL(address).origin], []]);
  });
  await page.goto(address);
  const column = (name) => page.getByRole('region', { name, exact: true });
  return {
    page,
    column,
    tile: (name, key) => column(name).locator(`#card-${key}`),
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
  };
}
