import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crashGpu, launchBrowser } from '../src/browser.ts';
import { difference, isBlank, SAME_PICTURE } from '../src/pictures.ts';
import { Entrant, interleaved, memoryBytes } from './arena.ts';
import { type ContestantName, contestant } from './contestants.ts';
import type { Options } from './options.ts';
import type { Outage } from './pages/job.ts';
import { prepareScene, type Scene } from './scenes.ts';
import type { Site } from './site.ts';

export interface Measured extends Outage {
  firstFrameMs: number;
  longestScriptMs: number;
  memoryBytes: number | null;
}

export interface RecoveryTrial {
  scene: string;
  contestant: ContestantName;
  measured?: Measured;
  error?: string;
}

/** Loads each scene in each contestant, lets it rest, and crashes the GPU process. */
export async function raceRecoveries(site: Site, options: Options): Promise<RecoveryTrial[]> {
  const trials: RecoveryTrial[] = [];
  const scenes: Scene[] = [];
  for (const name of options.scenes) scenes.push(await prepareScene(name, site));
  for (const scene of scenes) {
    // A raw adapter draws its own scene, so one series of trials is enough.
    const names = options.contestants.filter((name) => contestant(name).role !== 'raw' || scene === scenes[0]);
    for (const name of interleaved(names, options.rounds)) {
      const outcome = await runTrial(site, scene, name, options.out).then(
        (measured) => ({ measured, error: undefined }),
        (error: Error) => ({ measured: undefined, error: error.message.split('\n')[0] }),
      );
      trials.push({ scene: contestant(name).role === 'raw' ? 'examples' : scene.name, contestant: name, ...outcome });
      const { measured, error } = outcome;
      console.error(
        `${scene.name}, ${name}: ${measured ? `${measured.recoveryMs.toFixed(0)} ms${measured.exact ? '' : ', wrong picture'}` : error}`,
      );
    }
  }
  return trials;
}

/** A browser of its own, so that no trial inherits a shader cache, a crash count or memory from another. */
async function runTrial(site: Site, scene: Scene, name: ContestantName, out: string): Promise<Measured> {
  const browser = await launchBrowser({ webgpu: contestant(name).webgpu });
  try {
    const entrant = await Entrant.open(browser, site, name, scene.job);
    const firstFrameMs = await entrant.ask('the first frame', () => bench.firstFrameMs);
    const longestScriptMs = await entrant.ask('the page to rest', () => bench.rest());
    const memory = await memoryBytes(browser, entrant.page);
    const before = await entrant.picture();
    await writeFile(join(out, `${scene.name}-${name}-before.png`), before);
    if (isBlank(before)) throw new Error('the picture was blank before the crash');

    await crashGpu(browser);
    const outage = await entrant.ask('the picture to come back', () => bench.outage);
    await entrant.page.addStyleTag({ content: 'img { opacity: 0 !important }' });
    const after = await entrant.picture();
    await writeFile(join(out, `${scene.name}-${name}-after.png`), after);
    const exact = outage.exact && difference(before, after) <= SAME_PICTURE;
    return { ...outage, exact, firstFrameMs, longestScriptMs, memoryBytes: memory };
  } finally {
    await browser.close();
  }
}
