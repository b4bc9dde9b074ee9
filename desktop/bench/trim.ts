// What a hidden view holds once it is trimmed, and how soon it is back.
import { setTimeout as sleep } from 'node:timers/promises';
import { crashGpu } from '../src/browser.ts';
import { isBlank } from '../src/pictures.ts';
import { BenchPage, inNewBrowser } from './browser.ts';
import { type ContestantName, PLAIN } from './contestants.ts';
import type { Options } from './options.ts';
import { measureMemory } from './probes/memory.ts';
import type { Site } from './site.ts';
import { runTrials, type Trial } from './trials.ts';
import { WORKLOAD_SIZE } from './workloads.ts';

export interface Trimmed {
  /** Above the plain page with one photograph. */
  heldMb: number;
  backMs?: number;
  /** The same view's return after a GPU crash. */
  afterCrashMs?: number;
}

/** Photographs of 4 MB, of which the app keeps no copy. */
const SIZES = [12, 60];
/** For copies to reach the disk, and for the browser to give freed memory back. */
const REST_MS = 3000;

export async function measureTrim(site: Site, options: Options): Promise<Trial<Trimmed>[]> {
  const measure = (name: ContestantName, size: number): Promise<Trimmed> =>
    inNewBrowser({ driver: options.drivers[0] }, async (context) => {
      const job = { ...WORKLOAD_SIZE, workload: 'gallery', size };
      return runTrial(await BenchPage.open(context, await site.page(name, 'workloads'), job), name !== PLAIN);
    });
  const { heldMb: emptyMb } = await measure(PLAIN, 1);
  const trials: Trial<Trimmed>[] = [];
  for (const size of SIZES) {
    const aboveEmpty = async (name: ContestantName): Promise<Trimmed> => {
      const trimmed = await measure(name, size);
      return { ...trimmed, heldMb: trimmed.heldMb - emptyMb };
    };
    trials.push(...(await runTrials(`${size} photographs`, [PLAIN, 'revive'], options.rounds, aboveEmpty)));
  }
  return trials;
}

async function runTrial(tab: BenchPage, trims: boolean): Promise<Trimmed> {
  const { page } = tab;
  const reaches = (state: string): Promise<unknown> =>
    page.waitForFunction((it) => workload.view?.state === it, state, { polling: 5, timeout: 60_000 });
  await tab.ask('the first frames', () => workload.running);
  if (trims) {
    await page.evaluate('sceneRecovery.setVisible(false); sceneRecovery.trim()');
    await reaches('BLOCKED');
  }
  await sleep(REST_MS);
  const { heldMb = Number.NaN } = (await measureMemory(tab)) ?? {};
  if (!trims) return { heldMb };

  const timeReturn = async (): Promise<number> => {
    const start = performance.now();
    await reaches('READY');
    const ms = performance.now() - start;
    if (isBlank(await tab.picture())) throw new Error('the picture is blank');
    return ms;
  };
  await page.evaluate('sceneRecovery.setVisible(true)');
  const backMs = await timeReturn();
  await sleep(REST_MS);
  await page.evaluate(
    "void (globalThis.lost = new Promise((done) => addEventListener('webglcontextlost', () => done(), true)))",
  );
  await Promise.all([page.evaluate('lost'), crashGpu(tab.browser)]);
  return { heldMb, backMs, afterCrashMs: await timeReturn() };
}
