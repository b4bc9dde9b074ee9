// npm run demo
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { launchBrowser } from '../browser.ts';
import { runCommand } from '../drill/command.ts';
import { parseFlags } from '../drill/options.ts';
import { fromUser } from '../paths.ts';
import { Demo } from './demo.ts';

const WINDOW = { width: 760, height: 892 };
const PATIENCE_MS = 120_000;

/** Crashes the GPU once, and takes a picture of the screen after the recovery. */
async function takeScreenshot(url: string, path: string): Promise<void> {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: WINDOW });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(url);
    await page.getByText(/ READY .*epoch=17/).waitFor();
    await page.getByRole('button', { name: 'Crash the GPU process' }).click();
    await page.getByText(/ READY .*epoch=18/).waitFor();
    await page.waitForTimeout(2000);
    await page.screenshot({ path });
  } finally {
    await browser.close();
  }
}

async function showUntilClosed(url: string): Promise<void> {
  console.log(`The demo is at ${url}\nClose its window, or press Ctrl+C, to end it.`);
  const interrupted = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  const browser = await launchBrowser({ headed: true, driver: 'gpu' }).catch(() => undefined);
  if (!browser) {
    console.log('No window could be opened here. Open that address in a browser.');
    await interrupted;
    return;
  }
  const page = await browser.newPage({ viewport: null });
  await page.goto(url);
  await Promise.race([page.waitForEvent('close', { timeout: 0 }), interrupted]);
  await browser.close();
}

await runCommand('demo', async () => {
  const { values } = parseFlags(() => parseArgs({ options: { screenshot: { type: 'string' } } }));
  const hilog = fromUser('out/demo/hilog.txt');
  mkdirSync(dirname(hilog), { recursive: true });
  writeFileSync(hilog, '');
  console.log(`Starting the app. HiLog goes to ${hilog}`);
  const demo = await Demo.start(hilog);
  try {
    await (values.screenshot ? takeScreenshot(demo.url, fromUser(values.screenshot)) : showUntilClosed(demo.url));
  } finally {
    await demo.close();
  }
  return true;
});
