import { pageVisibility } from '../dom/visibility.ts';
import type { Content } from '../generated/wire.ts';
import type { Epoch } from '../recovery/epoch.ts';

const POLL_MS = 100;
/** In visible time. A model may never come, and the page must then be free to say so. */
const MAX_WAIT_MS = 15_000;
/** With half of it back, the rest may well be something that the user had added. */
const MAX_WAIT_FOR_REST_MS = 3000;
/** Labels and levels of detail change the number of vertices, which only has to tell a model from a placeholder. */
const VERTEX_SHARE = 0.5;

/** Holds READY back while a scene that the app fills by itself is still loading. */
export class ContentWait {
  #leftMs = MAX_WAIT_MS;
  /** What the view showed before its page died. On a first visit anything will do. */
  expected: Content = { objects: 1, textures: 0, vertices: 0 };

  /** Calls `onGrowth` at the start of a wait, and whenever more has come. Says what is missing if it gives up. */
  async wait(epoch: Epoch, measure: () => Content, onGrowth: () => Promise<void>): Promise<string | undefined> {
    const { expected } = this;
    const pause = (): Promise<void> => epoch.wait(pageVisibility().delay(POLL_MS));
    let largest = -1;
    for (; ; this.#leftMs -= POLL_MS) {
      const { objects, textures, vertices } = measure();
      const hasShare = (share: number): boolean =>
        objects >= expected.objects * share &&
        textures >= expected.textures * share &&
        vertices >= expected.vertices * VERTEX_SHARE;
      if (hasShare(1)) break;
      if (hasShare(0.5)) this.#leftMs = Math.min(this.#leftMs, MAX_WAIT_FOR_REST_MS);
      if (this.#leftMs <= 0) {
        return `the scene has ${objects} of ${expected.objects} objects, ${textures} of ${expected.textures} textures and ${vertices} of ${expected.vertices} vertices`;
      }
      if (objects + textures + vertices > largest) {
        largest = objects + textures + vertices;
        await onGrowth();
      }
      await pause();
    }
    // An app frames a model that has come, and a framework does that in a later task.
    if (largest >= 0) await pause();
    return undefined;
  }
}
