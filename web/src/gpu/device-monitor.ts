import { Setback } from '../recovery/recovery-error.ts';
import type { Host } from '../view/adapter.ts';

/** Tells a view of the end of its WebGPU device. */
export class DeviceWatch {
  readonly device: GPUDevice;
  dead = false;
  /** Set once the view has let go of the device, whose end is then no news. */
  released = false;

  constructor(host: Host, device: GPUDevice) {
    this.device = device;
    void device.lost.then(({ reason }) => {
      this.dead = true;
      if (this.released) return;
      if (reason === 'destroyed') host.dispose();
      else host.lost('device-lost');
    });
  }

  /** Ends once the GPU has finished what was submitted, and throws if the device did not live to see it. */
  async finish(): Promise<void> {
    const probe = this.device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ });
    try {
      await this.device.queue.onSubmittedWorkDone();
      // That also resolves on a lost device, and may do so before `lost` does. A mapping fails.
      await probe.mapAsync(GPUMapMode.READ);
    } catch {
      this.dead = true;
      throw new Setback('device-lost', 'the device was lost during the frame');
    } finally {
      probe.destroy();
    }
  }
}
