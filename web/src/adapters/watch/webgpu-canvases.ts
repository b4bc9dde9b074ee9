import { DeviceMonitor } from '../../gpu/device-monitor.ts';
import { afterCall } from './after-call.ts';
import type { PictureEvents } from './reporting-adapter.ts';

/** A page that gets over the loss of its device takes another, and makes everything anew, so any frame on that counts. */
export function watchWebGPU(events: PictureEvents, elementOf: (canvas: object) => HTMLCanvasElement | undefined): void {
  const prototype = globalThis.GPUCanvasContext?.prototype;
  if (!prototype) return;
  const monitors = new WeakMap<GPUCanvasContext, DeviceMonitor>();

  afterCall(prototype, 'configure', (context, [{ device }]) => {
    const known = monitors.get(context);
    if (known?.device === device) return;
    if (known) known.released = true;
    // A device outlives the canvases that a page makes and drops.
    const ref = new WeakRef(context.canvas);
    const tell = (event: (canvas: HTMLCanvasElement) => void): void => {
      const canvas = ref.deref();
      const element = canvas && elementOf(canvas);
      if (element) event(element);
    };
    monitors.set(context, monitor(device, tell, events));
  });

  afterCall(prototype, 'getCurrentTexture', (context) => {
    const canvas = elementOf(context.canvas);
    // By then the frame has been submitted, and the canvas can still be read.
    queueMicrotask(() => canvas && monitors.get(context)?.dead === false && events.drawn(canvas, true));
  });
}

function monitor(
  device: GPUDevice,
  tell: (event: (canvas: HTMLCanvasElement) => void) => void,
  events: PictureEvents,
): DeviceMonitor {
  const detail = 'the page did not replace its WebGPU device';
  return new DeviceMonitor(
    {
      contextLost: (cause) => tell((canvas) => events.lost(canvas, { cause, detail })),
      dispose: () => tell((canvas) => events.ended(canvas)),
    },
    device,
  );
}
