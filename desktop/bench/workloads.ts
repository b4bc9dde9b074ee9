// What pages that keep changing pay while nothing fails.
import { setTimeout as sleep } from 'node:timers/promises';
import { isBlank } from '../src/pictures.ts';
import { BenchPage, inNewBrowser } from './browser.ts';
import { type ContestantName, costContestants } from './contestants.ts';
import type { Options } from './options.ts';
import { WORKLOADS } from './pages/workloads/kinds.ts';
import { cpuClock } from './probes/cpu.ts';
import { traceTasks } from './probes/longest-task.ts';
import { type Memory, measureMemory } from './probes/memory.ts';
import type { Site } from './site.ts';
import { runTrials, type Trial } from './trials.ts';

export interface WorkloadCost extends Partial<Memory> {
  /** Main-thread CPU time of a frame. */
  frameMs: number;
  longestTaskMs: number;
}

/** Small, so that a software renderer does not starve the main thread of a core. */
export const WORKLOAD_SIZE = { width: 128, height: 96 };
const WARM_UP_MS = 700;
/** Longer than the runtime's longest period, which is the poster's. */
const MEASURE_MS = 1600;
const TRACE_MARK = 'trace-start';

export async function measureWorkloads(site: Site, options: Options): Promise<Trial<WorkloadCost>[]> {
  const names = costContestants(options.contestants);
  const { webgl } = options;
  const three = webgl === '1' ? 'three-r160' : 'three';
  const trials: Trial<WorkloadCost>[] = [];
  for (const workload of options.workloads) {
    const { usual, unit } = WORKLOADS[workload];
    for (const size of [usual, usual * 10]) {
      const job = { ...WORKLOAD_SIZE, workload, size, webgl };
      const measure = (name: ContestantName): Promise<WorkloadCost> =>
        inNewBrowser({ driver: options.drivers[0] }, async (context) =>
          runTrial(await BenchPage.open(context, await site.page(name, 'workloads', three), job)),
        );
      trials.push(
        ...(await runTrials(
          `${workload}, ${size} ${unit}${webgl === '1' ? ', WebGL 1' : ''}`,
          names,
          options.rounds,
          measure,
        )),
      );
    }
  }
  return trials;
}

async function runTrial(tab: BenchPage): Promise<WorkloadCost> {
  const cpuMs = await cpuClock(tab.page);
  const counters = (): Promise<number[]> => Promise.all([cpuMs(), tab.ask('a frame count', () => workload.frames)]);
  await tab.ask('the first frames', () => workload.running);
  await sleep(WARM_UP_MS);
  const [startMs, startFrames] = await counters();
  await sleep(MEASURE_MS);
  const [endMs, endFrames] = await counters();
  const memory = await measureMemory(tab);

  // Last, since a trace takes time and memory of its own.
  const stopTracing = await traceTasks(tab.page.context());
  await tab.page.evaluate((mark) => void performance.mark(mark), TRACE_MARK);
  await sleep(MEASURE_MS);
  const longestTaskMs = await stopTracing(TRACE_MARK);

  const state = await tab.ask('the state', () => workload.view?.state ?? 'READY');
  if (state !== 'READY') throw new Error(`the view is ${state}`);
  if (endFrames === startFrames) throw new Error('no frame was drawn');
  if (isBlank(await tab.picture())) throw new Error('the picture is blank');
  return { frameMs: (endMs - startMs) / (endFrames - startFrames), longestTaskMs, ...memory };
}
