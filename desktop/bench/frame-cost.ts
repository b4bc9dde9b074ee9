import { launchBrowser } from '../src/browser.ts';
import { Entrant, interleaved } from './arena.ts';
import type { ContestantName } from './contestants.ts';
import type { Job } from './pages/job.ts';
import { prepareScene } from './scenes.ts';
import type { Site } from './site.ts';
import { median } from './statistics.ts';

export interface FrameCost {
  objects: number;
  contestant: ContestantName;
  /** Main-thread CPU time of a frame, one value for each sitting. */
  frameMs: number[];
  /** The same against the plain page of that sitting. For plain three.js it is a second page, and shows the noise. */
  ratios: number[];
}

const PLAIN = 'handler';
const ENTRANTS: ContestantName[] = [PLAIN, 'revive', 'attach'];
const LOADS = [
  { objects: 126, burstFrames: 30 },
  { objects: 2000, burstFrames: 10 },
];
/** Two loads of one page differ by several percent for as long as they live, so many loads count for more than many bursts. */
const SITTINGS_A_ROUND = 3;
const WARM_UP_BURSTS = 4;
const BURSTS = 6;
/** Small, so that a software renderer does not starve the main thread of a core. */
const SIZE = { width: 96, height: 72 };

/** All that the page's main thread does while the camera moves: the engine, the ledger, the runtime and its timers. */
export async function measureFrameCost(site: Site, rounds: number): Promise<FrameCost[]> {
  const costs: FrameCost[] = [];
  for (const { objects, burstFrames } of LOADS) {
    const { job } = await prepareScene(`boxes${objects}`, site);
    const field = ENTRANTS.map((contestant): FrameCost => ({ objects, contestant, frameMs: [], ratios: [] }));
    for (let sitting = 0; sitting < rounds * SITTINGS_A_ROUND; sitting++) {
      const [plain, ...others] = await sit(site, { ...job, ...SIZE }, burstFrames);
      for (const [place, bursts] of others.entries()) {
        field[place].frameMs.push(median(bursts));
        // Bursts that ran next to each other are compared, which cancels slow drifts of the machine.
        field[place].ratios.push(median(bursts.map((ms, burst) => ms / plain[burst])));
      }
    }
    costs.push(...field);
  }
  return costs;
}

/** A new browser, in which the plain page and each entrant take turns. Gives the time of a frame in each burst. */
async function sit(site: Site, job: Job, burstFrames: number): Promise<number[][]> {
  const browser = await launchBrowser();
  try {
    const lanes = [];
    for (const name of [PLAIN, ...ENTRANTS] as const) {
      lanes.push({
        burst: await burstTimer(await Entrant.open(browser, site, name, job), burstFrames),
        times: [] as number[],
      });
    }
    for (const { burst } of interleaved(lanes, WARM_UP_BURSTS)) await burst();
    for (const { burst, times } of interleaved(lanes, BURSTS)) times.push(await burst());
    return lanes.map(({ times }) => times);
  } finally {
    await browser.close();
  }
}

async function burstTimer(entrant: Entrant, frames: number): Promise<() => Promise<number>> {
  await entrant.ask('the page to rest', () => bench.rest());
  const session = await entrant.page.context().newCDPSession(entrant.page);
  // CPU time, not wall time: waiting for the GPU or for a core is no cost of the page's code.
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busySeconds = async (): Promise<number> => {
    const { metrics } = await session.send('Performance.getMetrics');
    return metrics.find(({ name }) => name === 'TaskDuration')?.value ?? Number.NaN;
  };
  return async () => {
    const start = await busySeconds();
    await entrant.page.evaluate((count) => bench.spin(count), frames);
    return (((await busySeconds()) - start) * 1000) / frames;
  };
}
