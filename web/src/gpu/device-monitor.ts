import { RecoveryError } from '../recovery/recovery-error.ts';

const ERROR_KINDS = ['validation', 'out-of-memory', 'internal'] as const;

export interface DeviceListener {
  contextLost(cause: 'device-lost'): void;
  /** The app has destroyed the device. */
  dispose(): void;
}

/** Tells a view of the end of its WebGPU device. */
export class DeviceMonitor {
  readonly device: GPUDevice;
  dead = false;
  /** Set once the view has let go of the device, whose end is then not reported. */
  released = false;

  constructor(listener: DeviceListener, device: GPUDevice) {
    this.device = device;
    void device.lost.then(({ reason }) => {
      this.dead = true;
      if (this.released) return;
      if (reason === 'destroyed') listener.dispose();
      else listener.contextLost('device-lost');
    });
  }

  /** Returns the function that stops catching, and gives the first error's message. */
  catchErrors(): () => Promise<string | undefined> {
    const { device } = this;
    for (const kind of ERROR_KINDS) device.pushErrorScope(kind);
    return async () => {
      // A lost device may reject, and the loss is reported on its own.
      const errors = await Promise.all(ERROR_KINDS.map(() => device.popErrorScope().catch(() => null)));
      return errors.find(Boolean)?.message;
    };
  }

  /** Ends once the GPU has finished what was submitted, and throws if the device was lost before that. */
  async finish(): Promise<void> {
    const probe = this.device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ });
    try {
      await this.device.queue.onSubmittedWorkDone();
      // That also resolves on a lost device, and may do so before `lost` does. A mapping fails.
      await probe.mapAsync(GPUMapMode.READ);
    } catch {
      this.dead = true;
      throw new RecoveryError('device-lost', 'the device was lost during the frame');
    } finally {
      probe.destroy();
    }
  }
}
