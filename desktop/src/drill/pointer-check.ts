// After the last round, the viewer must still answer a real pointer.
import { isDeepStrictEqual } from 'node:util';
import type { Point, Size } from '../arkweb/tab.ts';
import { drawnPoints, isSame } from '../pictures.ts';
import { drag, ONE_WAY } from './gesture.ts';
import { stillPicture } from './still-picture.ts';
import type { Testbed } from './testbed.ts';

export interface PointerCheck {
  dragOrbits: boolean;
  /** What a click selected. */
  clickSelected: string | null;
}

const MAX_CLICKS = 30;

function nearestFirst(points: Point[], { width, height }: Size): Point[] {
  const distance = ({ x, y }: Point): number => Math.hypot(x - width / 2, y - height / 2);
  return points.toSorted((first, second) => distance(first) - distance(second));
}

export async function checkPointer(testbed: Testbed): Promise<PointerCheck> {
  const { width } = testbed.size;
  await testbed.probe('clearSelection');
  const before = await stillPicture(testbed, 'change');
  const { view } = await testbed.probe('status');
  await drag(testbed, ONE_WAY);
  const after = await stillPicture(testbed, 'change');
  const moved = !isDeepStrictEqual(view?.camera, (await testbed.probe('status')).view?.camera);
  const dragOrbits = moved && !isSame(before, after);
  const points = nearestFirst(drawnPoints(after, Math.ceil(width / 40)), testbed.size);
  const stride = Math.ceil(points.length / MAX_CLICKS);
  for (const point of points.filter((_, index) => index % stride === 0)) {
    await testbed.app.call('click', point);
    const selected = (await testbed.probe('status')).view?.selected;
    if (selected) return { dragOrbits, clickSelected: selected };
  }
  return { dragOrbits, clickSelected: null };
}
