import { readFile } from 'node:fs/promises';
import type { Browser, Page } from 'playwright-core';
import { within } from '../src/wait.ts';
import { type ContestantName, contestant } from './contestants.ts';
import type { Job } from './pages/job.ts';
import type { Site } from './site.ts';

/** Ten rooms on a software renderer take the slowest contestant minutes. */
const STEP_LIMIT_MS = 300_000;

/** One contestant's page. */
export class Entrant {
  private constructor(
    readonly page: Page,
    private readonly failure: Promise<never>,
  ) {}

  static async open(browser: Browser, site: Site, name: ContestantName, job: Job): Promise<Entrant> {
    const url = await site.page(contestant(name).page);
    const page = await browser.newPage({ viewport: { width: job.width, height: job.height } });
    const failure = new Promise<never>((_, reject) => {
      page.on('pageerror', reject);
      page.on(
        'console',
        (message) => message.text().startsWith('SceneRevive: the view failed') && reject(new Error(message.text())),
      );
    });
    failure.catch(() => {});
    await page.addInitScript(
      `globalThis.job = ${JSON.stringify({ ...job, budgetBytes: contestant(name).budgetBytes })}`,
    );
    await page.goto(url);
    return new Entrant(page, failure);
  }

  /** Runs in the page, and gives up as soon as the page has an error. */
  ask<Answer>(what: string, question: () => Answer | Promise<Answer>): Promise<Answer> {
    return within(what, Promise.race([this.failure, this.page.evaluate(question)]), STEP_LIMIT_MS);
  }

  /** The first screenshot after a GPU crash can find the compositor still starting. */
  picture(): Promise<Buffer> {
    return this.page.screenshot().catch(() => this.page.screenshot());
  }
}

/**
 * The proportional set size of all the browser's processes after a garbage collection, on Linux. Blobs live in the
 * browser process, and a software renderer's textures in the GPU process. A graphics card's memory is not counted.
 */
export async function memoryBytes(browser: Browser, page: Page): Promise<number | null> {
  if (process.platform !== 'linux') return null;
  await page.requestGC();
  await page.requestGC();
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  await session.detach();
  let kibibytes = 0;
  for (const { id } of processInfo) {
    const rollup = await readFile(`/proc/${id}/smaps_rollup`, 'utf8').catch(() => '');
    kibibytes += Number(/^Pss:\s+(\d+)/m.exec(rollup)?.[1] ?? 0);
  }
  return kibibytes > 0 ? kibibytes * 1024 : null;
}

/** Every entry once a round, starting one further on each time, so that none always runs first. */
export function interleaved<Entry>(entries: readonly Entry[], rounds: number): Entry[] {
  return Array.from({ length: rounds }, (_, round) =>
    entries.map((_, index) => entries[(index + round) % entries.length]),
  ).flat();
}
