import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crashGpu } from '../src/browser.ts';
import { difference, isBlank, SAME_PICTURE } from '../src/pictures.ts';
import { BenchPage, inNewBrowser } from './browser.ts';
import { type ContestantName, contestant } from './contestants.ts';
import { DRIVERS, type Options } from './options.ts';
import type { Outage } from './pages/job.ts';
import { type Memory, measureMemory } from './probes/memory.ts';
import { prepareScene, type Scene } from './scenes.ts';
import type { Site } from './site.ts';
import { runTrials, type Trial } from './trials.ts';

export interface Recovery extends Outage, Partial<Memory> {
  firstFrameMs: number;
}

/** Loads each scene in each contestant, lets it rest, and crashes the GPU process. */
export async function measureRecoveries(site: Site, options: Options): Promise<Trial<Recovery>[]> {
  const scenes: Scene[] = [];
  for (const name of options.scenes) scenes.push(await prepareScene(name, site));
  const raw = options.contestants.filter((name) => contestant(name).role === 'raw');
  const others = options.contestants.filter((name) => !raw.includes(name));
  const trials: Trial<Recovery>[] = [];
  for (const driver of options.drivers) {
    const run = async ({ name: scene, job }: Scene, names: ContestantName[]): Promise<void> => {
      const measure = (name: ContestantName): Promise<Recovery> =>
        inNewBrowser({ driver, webgpu: contestant(name).webgpu }, async (context) => {
          const tab = await BenchPage.open(context, await site.page(name), job);
          return crashAndRecover(tab, join(options.out, `${driver}-${scene}-${name}`));
        });
      trials.push(...(await runTrials(`${scene} on ${DRIVERS[driver]}`, names, options.rounds, measure)));
    };
    for (const scene of scenes) await run(scene, others);
    await run({ ...scenes[0], name: 'examples' }, raw);
  }
  return trials;
}

async function crashAndRecover(tab: BenchPage, pictureStem: string): Promise<Recovery> {
  const firstFrameMs = await tab.ask('the first frame', () => bench.firstFrameMs);
  await tab.ask('the page to rest', () => bench.rest());
  const memory = await measureMemory(tab);
  const before = await tab.picture();
  await writeFile(`${pictureStem}-before.png`, before);
  if (isBlank(before)) throw new Error('the picture was blank before the crash');

  await crashGpu(tab.browser);
  const outage = await tab.ask('the picture to come back', () => bench.outage);
  await tab.page.addStyleTag({ content: 'img { opacity: 0 !important }' });
  const after = await tab.picture();
  await writeFile(`${pictureStem}-after.png`, after);
  const samePicture = outage.samePicture && difference(before, after) <= SAME_PICTURE;
  return { ...outage, samePicture, firstFrameMs, ...memory };
}
