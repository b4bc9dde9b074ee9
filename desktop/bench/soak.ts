// Whether memory stays flat while pages keep changing.
import { setTimeout as sleep } from 'node:timers/promises';
import { BenchPage, inNewBrowser } from './browser.ts';
import { type ContestantName, PLAIN } from './contestants.ts';
import type { Options } from './options.ts';
import { WORKLOADS } from './pages/workloads/kinds.ts';
import { measureMemory } from './probes/memory.ts';
import type { Site } from './site.ts';
import { WORKLOAD_SIZE } from './workloads.ts';

const MINUTES = 10;

export interface SoakSample {
  heldMb: number;
  /** What the pages have stored, as the browser counts it. */
  diskMb: number;
  /** Of the page that has drawn the fewest. */
  frames: number;
}

/** A sample for each minute, of the plain pages and of those under `attach`. They run side by side, since nothing is timed. */
export function soakWorkloads(site: Site, options: Options): Promise<[SoakSample[], SoakSample[]]> {
  return Promise.all([soak(PLAIN, site, options), soak('attach', site, options)]);
}

/** All workloads run at once, at their usual size, each in a tab. */
async function soak(name: ContestantName, site: Site, options: Options): Promise<SoakSample[]> {
  const url = await site.page(name, 'workloads');
  return inNewBrowser({ driver: options.drivers[0] }, async (context) => {
    const tabs: BenchPage[] = [];
    for (const workload of options.workloads) {
      const job = { ...WORKLOAD_SIZE, workload, size: WORKLOADS[workload].usual };
      tabs.push(await BenchPage.open(context, url, job));
    }
    const samples: SoakSample[] = [];
    while (samples.length < MINUTES) {
      await sleep(60_000);
      for (const { page } of tabs) await page.requestGC();
      const frames = await Promise.all(tabs.map((tab) => tab.ask('a frame count', () => workload.frames)));
      const { usage = 0 } = await tabs[0].ask('the storage in use', () => navigator.storage.estimate());
      const { heldMb = Number.NaN } = (await measureMemory(tabs[0])) ?? {};
      samples.push({ heldMb, diskMb: usage / 1e6, frames: Math.min(...frames) });
      console.error(`soak, ${name}, minute ${samples.length}: ${JSON.stringify(samples.at(-1))}`);
    }
    return samples;
  });
}
