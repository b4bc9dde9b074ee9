import { type Browser, type BrowserContext, chromium, type Page } from 'playwright-core';
import { type BrowserOptions, browserCommand } from '../src/browser-command.ts';
import { within } from '../src/wait.ts';
import type { Job } from './pages/job.ts';

/** Ten rooms on a software renderer take the slowest contestant minutes. */
const STEP_LIMIT_MS = 300_000;

/**
 * Runs a trial in a browser of its own, so that none inherits a crash count or memory from another. The profile is a
 * temporary one on disk, as an app's is: a private one would keep a page's files in memory.
 */
export async function inNewBrowser<Result>(
  options: BrowserOptions,
  trial: (context: BrowserContext) => Promise<Result>,
): Promise<Result> {
  const context = await chromium.launchPersistentContext('', browserCommand(options));
  return trial(context).finally(() => context.close());
}

/** One contestant's page. */
export class BenchPage {
  private readonly failure: Promise<never>;

  private constructor(readonly page: Page) {
    this.failure = new Promise<never>((_, reject) => {
      page.on('pageerror', reject);
      page.on(
        'console',
        (message) => message.text().startsWith('SceneRevive: the view failed') && reject(new Error(message.text())),
      );
    });
    this.failure.catch(() => {});
  }

  static async open(context: BrowserContext, url: string, job: Pick<Job, 'width' | 'height'>): Promise<BenchPage> {
    const tab = new BenchPage(await context.newPage());
    await tab.page.setViewportSize({ width: job.width, height: job.height });
    await tab.page.addInitScript(`globalThis.job = ${JSON.stringify(job)}`);
    await tab.page.goto(url);
    return tab;
  }

  get browser(): Browser {
    return this.page.context().browser() as Browser;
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
