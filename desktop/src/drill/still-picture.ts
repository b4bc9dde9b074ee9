import { setTimeout as sleep } from 'node:timers/promises';
import { difference, isSame } from '../pictures.ts';
import { BadInput } from './bad-input.ts';
import type { Testbed } from './testbed.ts';

/** How long a picture must stand still. Under the real clock a page may ease, fade or wait for a worker. */
const STILL_MS = {
  held: { load: 500, change: 50, unexpected: 50 },
  real: { load: 1500, change: 500, unexpected: 4000 },
};
const PAUSE_MS = 50;
/** A picture that differs in every screenshot for this long, with nothing loading, is an animation. */
const ANIMATION = { ms: 4000, screenshots: 10 };
const TIMEOUT_MS = 20_000;

export class MovingPicture extends BadInput {
  constructor() {
    super('the picture does not stand still with the clock held, so no two pictures can be compared');
  }
}

/**
 * A screenshot of a finished frame, after a load or a change. A page that is not ours is watched until it rests: briefly
 * if it shows the `expected` picture, and with more patience if not.
 */
export async function stillPicture(testbed: Testbed, after: 'load' | 'change', expected?: Buffer): Promise<Buffer> {
  const hasView = await testbed.probe('settle');
  let picture = await testbed.screenshot();
  if (testbed.page.kind === 'viewer') return picture;
  const limits = STILL_MS[hasView && testbed.holdClock ? 'held' : 'real'];
  const stillMs = Math.max(limits[after], expected ? limits.unexpected : 0);
  const startedAt = performance.now();
  let changedAt = startedAt;
  let moving = { since: startedAt, screenshots: 0 };
  for (;;) {
    await sleep(PAUSE_MS);
    const [previous, askedAt] = [picture, performance.now()];
    picture = await testbed.screenshot();
    const { quietMs } = await testbed.app.call('loading');
    const now = performance.now();
    if (previous.equals(picture)) {
      if (expected && isSame(expected, picture)) return picture;
      if (Math.min(askedAt - changedAt, quietMs) >= stillMs) return picture;
      moving = { since: now, screenshots: 0 };
    } else {
      changedAt = now;
      moving.screenshots++;
    }
    const animated =
      Math.min(now - moving.since, quietMs) > ANIMATION.ms && moving.screenshots >= ANIMATION.screenshots;
    if (animated || now - startedAt > TIMEOUT_MS) {
      // What remains may be noise below the threshold, or a page that polls a server.
      if (hasView && testbed.holdClock ? difference(previous, picture) === 0 : now - changedAt > stillMs)
        return picture;
      throw new MovingPicture();
    }
  }
}
