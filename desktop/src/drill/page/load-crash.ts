import { isGl, spyOnUploads } from '../../../../web/src/testing/gpu-census.ts';
import { CRASH_REQUEST } from './messages.ts';

/** Counts the page's uploads, and at one of them asks the app for a GPU crash. A busy page can still write to its console. */
export class LoadCrash {
  uploads = 0;
  lost = false;

  constructor(atUpload: number | undefined) {
    const { debug } = console;
    const onLost = (): void => {
      this.lost = true;
    };
    spyOnUploads((context) => {
      if (++this.uploads !== atUpload) return;
      if (isGl(context)) context.canvas.addEventListener('webglcontextlost', onLost, { capture: true, once: true });
      else void context.lost.then(onLost);
      // Under `watch`, a listener of the runtime's may keep the event from the canvas's other listeners.
      addEventListener('webglcontextlost', onLost, { capture: true, once: true });
      debug(CRASH_REQUEST);
    });
  }
}
