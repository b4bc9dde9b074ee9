import { type Browser, chromium } from 'playwright-core';
import { type BrowserOptions, browserCommand } from './browser-command.ts';

export type { BrowserOptions };

export function launchBrowser(options: BrowserOptions = {}): Promise<Browser> {
  return chromium.launch({ ...browserCommand(options), headless: !options.headed });
}

/** Crashes the real GPU process. Every context in the browser is lost soon after this returns. */
export async function crashGpu(browser: Browser): Promise<void> {
  const session = await browser.newBrowserCDPSession();
  await session.send('Browser.crashGpuProcess');
  await session.detach();
}
