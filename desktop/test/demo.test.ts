import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../src/browser.ts';
import { Demo } from '../src/demo/demo.ts';
import { difference, isBlank } from '../src/pictures.ts';
import { until } from '../src/wait.ts';
import { folderWith } from './support.ts';

test("the demo's window takes a drag and its buttons, plays a drill, and says when the demo has ended", {
  timeout: 300_000,
}, async () => {
  const demo = await Demo.start(join(folderWith(), 'hilog.txt'));
  let closed = null;
  const close = () => (closed ??= demo.close());
  onTestFinished(close);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 600 } });
  page.setDefaultTimeout(120_000);
  const picture = async () =>
    Buffer.from((await page.evaluate('document.querySelector("canvas").toDataURL()')).split(',')[1], 'base64');
  const ready = (epoch) => page.getByText(new RegExp(` READY .*epoch=${epoch}`)).waitFor();
  await page.goto(demo.url);
  await ready(17);
  const opening = await until('the room', async () => {
    const shot = await picture();
    return !isBlank(shot) && shot;
  });

  expect(await page.evaluate('document.documentElement.scrollHeight')).toBe(600);
  const drag = async () => {
    await page.mouse.move(500, 150);
    await page.mouse.down();
    await page.mouse.move(580, 150, { steps: 2 });
  };
  await drag();
  await page.mouse.up();
  await until('the room to turn', async () => difference(opening, await picture()) > 0.3);

  const button = (name) => page.getByRole('button', { name });
  const screenText = () => page.locator('#phone').innerText();
  await button('Kill the render process').click({ button: 'right' });
  // One button starts and stops the drill, and keeps the focus through each redraw.
  await button('Drill: 30 rounds').focus();
  await page.keyboard.press('Enter');
  await page.getByText('Round 1 of 30').waitFor();
  await page.keyboard.press('Space');
  await page.getByText(/ LOST /).waitFor();
  await drag();
  await page.getByText(/^(Stopped|Failed|Not)/).waitFor();
  await page.mouse.up();
  expect(await screenText()).toContain('Stopped: 1 of 30 rounds played, none failed');
  expect(await screenText()).not.toContain('render-exited');

  const trail = page.locator('[data-scroll]');
  const firstLineTop = async () => (await page.locator('[id^=trail-]').first().boundingBox()).y;
  await trail.evaluate((scroll) => scroll.scrollBy(0, -60));
  await button('Paused').waitFor();
  const top = await firstLineTop();
  await button('Kill the render process').click();
  await page.locator('#state', { hasNotText: 'READY' }).waitFor();
  await page.locator('#state', { hasText: 'READY' }).waitFor();
  expect(await firstLineTop()).toBe(top);
  await button('Paused').click();
  await page.getByText(/ DOWN .*cause=render-exited/).waitFor();
  expect(await trail.evaluate((scroll) => scroll.scrollTop)).toBe(0);
  expect(await screenText()).toMatch(/Restored in\s+\d+ ms/);
  await until('the room again', async () => !isBlank(await picture()));

  expect(await page.getByRole('alert').count()).toBe(0);
  await close();
  expect(await page.getByRole('alert').innerText()).toContain('The demo has ended');
});
