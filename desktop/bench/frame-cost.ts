import type { BrowserContext } from 'playwright-core';
import { within } from '../src/wait.ts';
import { BenchPage, inNewBrowser } from './browser.ts';
import { type ContestantName, costContestants, PLAIN } from './contestants.ts';
import type { Options } from './options.ts';
import type { Job } from './pages/job.ts';
import { cpuClock } from './probes/cpu.ts';
import { prepareScene } from './scenes.ts';
import type { Site } from './site.ts';
import { median } from './statistics.ts';
import { interleaved, type Trial } from './trials.ts';

export interface FrameCost {
  /** Main-thread CPU time of a frame. */
  frameMs: number;
  /** Against the plain page in the same browser. For the plain contestant it is a second page, and shows the noise. */
  ratio: number;
}

const LOADS = [
  { objects: 126, burstFrames: 30 },
  { objects: 2000, burstFrames: 10 },
];
const WARM_UP_BURSTS = 4;
const BURSTS = 6;
const BURST_LIMIT_MS = 30_000;
/** Small, so that a software renderer does not starve the main thread of a core. */
const SIZE = { width: 96, height: 72 };

/**
 * All that the page's main thread does while the camera moves: the engine, the ledger, the runtime and its timers.
 * Two loads of one page differ by several percent for as long as they live, so each round is a new browser.
 */
export async function measureFrameCost(site: Site, options: Options): Promise<Trial<FrameCost>[]> {
  const names = costContestants(options.contestants);
  const urls = await Promise.all([PLAIN as ContestantName, ...names].map((name) => site.page(name)));
  const trials: Trial<FrameCost>[] = [];
  for (const { objects, burstFrames } of LOADS) {
    const { job } = await prepareScene(`boxes${objects}`, site);
    for (let round = 0; round < options.rounds; round++) {
      const [plain, ...others] = await inNewBrowser({ driver: options.drivers[0] }, (context) =>
        timeBursts(context, urls, { ...job, ...SIZE }, burstFrames),
      );
      for (const [index, bursts] of others.entries()) {
        // Bursts that ran next to each other are compared, which cancels slow drifts of the machine.
        const measured = { frameMs: median(bursts), ratio: median(bursts.map((ms, burst) => ms / plain[burst])) };
        trials.push({ condition: `${objects} objects`, contestant: names[index], measured });
        console.error(`${objects} objects, ${names[index]}: ${measured.ratio.toFixed(2)}x`);
      }
    }
  }
  return trials;
}

/** The pages take turns. Gives, for each page, the time of a frame in each of its bursts. */
async function timeBursts(context: BrowserContext, urls: string[], job: Job, frames: number): Promise<number[][]> {
  const pages = [];
  for (const url of urls) {
    pages.push({ burst: await burstTimer(await BenchPage.open(context, url, job), frames), times: [] as number[] });
  }
  for (const { burst } of interleaved(pages, WARM_UP_BURSTS)) await burst();
  for (const { burst, times } of interleaved(pages, BURSTS)) times.push(await burst());
  return pages.map(({ times }) => times);
}

async function burstTimer(tab: BenchPage, frames: number): Promise<() => Promise<number>> {
  await tab.ask('the page to rest', () => bench.rest());
  const cpuMs = await cpuClock(tab.page);
  return async () => {
    // A tab behind an idle one gets next to no animation frames.
    await tab.page.bringToFront();
    const start = await cpuMs();
    await within(
      'a burst of frames',
      tab.page.evaluate((count) => bench.spin(count), frames),
      BURST_LIMIT_MS,
    );
    return ((await cpuMs()) - start) / frames;
  };
}
