// What a user would notice: long tasks while nothing fails, and blank frames in an outage.
// Tracing and recording take time and memory, so they are kept out of the recovery suite.
import type { BrowserContext } from 'playwright-core';
import { crashGpu } from '../src/browser.ts';
import { BenchPage, inNewBrowser } from './browser.ts';
import { type ContestantName, contestant } from './contestants.ts';
import type { Options } from './options.ts';
import { FIRST_FRAME_MARK, type Job } from './pages/job.ts';
import { type Blanks, countBlanks } from './probes/blank-frames.ts';
import { traceTasks } from './probes/longest-task.ts';
import { prepareScene } from './scenes.ts';
import type { Site } from './site.ts';
import { runTrials, type Trial } from './trials.ts';

export interface Jank extends Blanks {
  longestTaskMs: number;
  /** Between two frames of a moving camera, in the time after the picture is back. */
  longestPauseMs: number;
}

/** Chromium gives a canvas its context back a second after a real loss. */
const RESTORE_AFTER_MS = 1000;
/** Long enough for a view to move back to the app's canvas, which may flash too. */
const AFTERMATH_MS = 2000;

/** Runs before SceneRevive does, so that the loss strikes the native contexts and is not taken for the app's wish. */
const LOSE_CONTEXTS = `
  const contexts = new Set();
  const { getContext } = HTMLCanvasElement.prototype;
  const { getExtension } = WebGL2RenderingContext.prototype;
  HTMLCanvasElement.prototype.getContext = function (type, attributes) {
    const context = getContext.call(this, type, attributes);
    if (context && type === 'webgl2') contexts.add(context);
    return context;
  };
  globalThis.loseContexts = () => {
    for (const context of contexts) {
      const extension = getExtension.call(context, 'WEBGL_lose_context');
      extension?.loseContext();
      setTimeout(() => extension?.restoreContext(), ${RESTORE_AFTER_MS});
    }
  };`;

export const CRASH = 'a GPU crash';
const FAULTS: Record<string, (tab: BenchPage) => Promise<unknown>> = {
  [CRASH]: (tab) => crashGpu(tab.browser),
  WEBGL_lose_context: (tab) => tab.page.evaluate('loseContexts()'),
};

export async function measureJank(site: Site, options: Options): Promise<Trial<Jank>[]> {
  const { job } = await prepareScene(options.scenes[0], site);
  const names = options.contestants.filter((name) => !contestant(name).webgpu);
  const trials: Trial<Jank>[] = [];
  for (const [fault, strike] of Object.entries(FAULTS)) {
    const measure = async (name: ContestantName): Promise<Jank> => {
      const url = await site.page(name);
      return inNewBrowser({ driver: options.drivers[0] }, (context) => runTrial(context, url, job, strike));
    };
    trials.push(...(await runTrials(fault, names, options.rounds, measure)));
  }
  return trials;
}

async function runTrial(
  context: BrowserContext,
  url: string,
  job: Job,
  strike: (typeof FAULTS)[string],
): Promise<Jank> {
  await context.addInitScript(`{${LOSE_CONTEXTS}}`);
  const stopTracing = await traceTasks(context);
  const tab = await BenchPage.open(context, url, job);
  await tab.ask('the page to rest', () => bench.rest());
  const longestTaskMs = await stopTracing(FIRST_FRAME_MARK);
  let longestPauseMs = 0;
  const blanks = await countBlanks(tab.page, async () => {
    await strike(tab);
    const { samePicture } = await tab.ask('the picture to come back', () => bench.outage);
    if (!samePicture) throw new Error('the picture came back wrong');
    longestPauseMs = await tab.page.evaluate((ms) => bench.longestPause(ms), AFTERMATH_MS);
  });
  return { ...blanks, longestTaskMs, longestPauseMs };
}
