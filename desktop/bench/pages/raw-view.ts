import { contextLost, frameFinished, onView, setControls } from './stopwatch.ts';

/** Times the page's raw view, whichever API it draws with. Copying its canvas waits until the GPU has finished. */
export function timeRawView(): void {
  setControls({});
  onView((view) =>
    view.observe(({ state }) => {
      if (state === 'LOST') contextLost();
      if (state !== 'READY') return;
      if (view.quality !== 'full') throw new Error(`the view fell back to ${view.quality}`);
      const copy = new OffscreenCanvas(job.width, job.height).getContext('2d', {
        willReadFrequently: true,
      }) as OffscreenCanvasRenderingContext2D;
      copy.drawImage(view.canvas, 0, 0);
      frameFinished(new Uint8Array(copy.getImageData(0, 0, job.width, job.height).data.buffer));
    }),
  );
}
