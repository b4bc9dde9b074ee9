// What a page that has none of SceneRevive's runtime does by itself, under the real clock and with no fault.
import { isDeepStrictEqual } from 'node:util';
import type { Area } from '../arkweb/tab.ts';
import { difference, isSame } from '../pictures.ts';
import { buildWatchScript } from '../rawfiles.ts';
import { BadInput, firstLine } from './bad-input.ts';
import { percent } from './format.ts';
import { visit } from './page-load.ts';
import { MovingPicture, stillPicture } from './still-picture.ts';
import type { Testbed } from './testbed.ts';

export interface Baseline {
  area: Area;
  picture: Buffer;
  /** The picture after the page's `change()`, if it has one. */
  changed?: Buffer;
  errors: string[];
}

async function record(testbed: Testbed, picture: Buffer): Promise<Baseline> {
  await testbed.poll();
  const baseline = { area: await testbed.area(), picture, errors: [...testbed.errors] };
  const hasChange = await testbed.probe('change').catch((error) => {
    throw new BadInput(`${testbed.page.title}: change() failed: ${firstLine(error)}`);
  });
  const changed = hasChange ? await stillPicture(testbed, 'load').catch(() => undefined) : undefined;
  return changed && !isSame(picture, changed) ? { ...baseline, changed } : baseline;
}

/**
 * Visits the page for the first time, and sets the testbed's mode and clock by what it finds. Gives the picture of a
 * page with the runtime, which can be drilled as it stands. Of another page it gives the baseline, unless it is animated.
 */
export async function firstVisit(testbed: Testbed): Promise<{ picture?: Buffer; baseline?: Baseline }> {
  const picture = await visit(testbed).catch(async (error) => {
    if (!(error instanceof MovingPicture) || (await testbed.probe('status')).view) throw error;
    return undefined;
  });
  if (picture && testbed.hasView) return { picture };
  const baseline = picture && (await record(testbed, picture));
  testbed.mode = (await testbed.app.call('loading')).reporting === 'own' ? 'own' : 'watch';
  testbed.holdClock = !baseline;
  if (testbed.mode === 'watch') await buildWatchScript();
  return { baseline };
}

/** How the open page, before any fault, is worse than its baseline. Undefined if the two show different elements. */
export async function regressions(
  testbed: Testbed,
  baseline: Baseline,
  picture: Buffer,
): Promise<string[] | undefined> {
  if (!isDeepStrictEqual(await testbed.area(), baseline.area)) return undefined;
  await testbed.poll();
  const newErrors = testbed.errors.filter((error) => !baseline.errors.includes(error)).slice(0, 1);
  const share = percent(difference(baseline.picture, picture));
  return [
    ...(isSame(baseline.picture, picture) ? [] : [`${share} of the pixels differ from the page without SceneRevive`]),
    ...newErrors.map((error) => `the page threw ${error}, which it does not without SceneRevive`),
  ].map((problem) => `before any fault, ${problem}`);
}

/** Whether the page by itself opens on its baseline again. One that places things at random does not. */
export async function isRepeatable(testbed: Testbed, baseline: Baseline): Promise<boolean> {
  const { mode } = testbed;
  testbed.mode = 'runtime';
  try {
    return isSame(baseline.picture, await visit(testbed, baseline.picture));
  } finally {
    testbed.mode = mode;
  }
}
