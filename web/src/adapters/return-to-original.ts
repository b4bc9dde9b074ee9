// Moves a view that is READY on a replacement back to the app's own canvas, unseen and within its epoch.
import { holdAnimationFrames } from '../dom/animation-frames.ts';
import { pageVisibility } from '../dom/visibility.ts';
import type { OriginalContext } from '../gpu/original-context.ts';
import type { WebGLContextManager } from '../gpu/webgl-context-manager.ts';
import type { Ledger } from '../ledger/index.ts';
import type { Epoch } from '../recovery/epoch.ts';

/** After each attempt that would have lost something, the pause is four times as long. */
const FIRST_PAUSE_MS = 500;
const POLL_MS = 100;

/** Resolves once the ledger is on the original. The replacement then still shows its last frame. */
export async function returnToOriginal(
  epoch: Epoch,
  ledger: Ledger,
  manager: WebGLContextManager,
  onWaiting: (waiting: boolean) => void,
): Promise<void> {
  const original = manager.original as OriginalContext;
  const visibility = pageVisibility();
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs *= 4) {
    if (!original.alive) await epoch.wait(original.offered);
    // This also waits until the page is in sight.
    await epoch.wait(visibility.delay(0));
    // The move takes a few frames' time, which a user would feel in the middle of a drag.
    while (manager.canvases.original.matches(':active')) await epoch.wait(visibility.delay(POLL_MS));
    onWaiting(false);
    const release = holdAnimationFrames();
    try {
      // A frame that is due already must not come between the backup and the move.
      await epoch.wait(visibility.painted);
      if ((await ledger.backUp(epoch.signal)) && original.alive && !manager.contextIsDead()) {
        return await ledger.restore(manager.useOriginal(), epoch.signal);
      }
    } finally {
      release();
    }
    onWaiting(true);
    await epoch.wait(visibility.delay(pauseMs));
  }
}
