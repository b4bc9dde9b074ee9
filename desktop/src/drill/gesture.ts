// Drags on the view with a real pointer.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Testbed } from './testbed.ts';

/** Each move is an offset to the right, in hundredths of the view's width. */
export const OUT_AND_BACK = [2, 4, 6, 8, 10, 12, 10, 8, 6, 4, 2, 0];
export const ONE_WAY = [2, 4, 6, 8];
/** A pointer that has stood still for this long flings nothing when it lets go. */
const FLING_MS = 250;

export async function drag(
  testbed: Testbed,
  moves: number[],
  beforeMove: (index: number) => unknown = () => {},
): Promise<void> {
  const { x, y, width, height } = await testbed.area();
  let at = { x: x + Math.round(width / 2), y: y + Math.round(height / 2) };
  const startX = at.x;
  await testbed.app.call('pointer', 'mouseMoved', at);
  await testbed.app.call('pointer', 'mousePressed', at);
  for (const [index, offset] of moves.entries()) {
    await beforeMove(index);
    at = { ...at, x: startX + Math.round((width * offset) / 100) };
    await testbed.app.call('pointer', 'mouseMoved', at);
  }
  await sleep(FLING_MS);
  await testbed.app.call('pointer', 'mouseReleased', at);
}
