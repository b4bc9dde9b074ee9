import type { DirectionalLight, Object3D } from 'three';
import { DeviceMonitor } from '../../gpu/device-monitor.ts';
import { renewSnapshots } from '../../gpu/webgl.ts';
import { asRecoveryError, RecoveryError } from '../../recovery/recovery-error.ts';
import type { AdapterHost } from '../../view/adapter.ts';
import { DeviceContent } from './device-content.ts';
import type { NodeRenderer } from './node-renderer.ts';
import { RendererChain } from './renderer-chain.ts';

/** One build's WebGPURenderer, on one device after another. What cannot be uploaded again is built again. */
export class DeviceRenderer {
  readonly #host: AdapterHost;
  readonly #chain: RendererChain;
  readonly #content: DeviceContent;
  readonly #onFrame: () => void;
  /** The scene has come from an earlier device, so building it again may mend what is wrong. */
  #keptScene = false;
  /** Present until a kept scene's first frame has been verified. */
  #firstError: (() => Promise<string | undefined>) | undefined;
  /** The end of the last device. Its renderer must hear of that while it is still itself. */
  #lastDeviceLost: Promise<unknown> | undefined;
  /** Undefined while there is no device. */
  monitor: DeviceMonitor | undefined;
  /** The present task has drawn to the canvas. */
  drewCanvas = false;

  /** `onFrame` follows each run of calls that has drawn to the canvas. */
  constructor(host: AdapterHost, renderer: NodeRenderer, onFrame: () => void) {
    this.#host = host;
    this.#onFrame = onFrame;
    this.#chain = new RendererChain(renderer);
    this.#content = new DeviceContent(
      () => this.#chain.current,
      () => this.#canvasDrawn(),
    );
    this.monitor = new DeviceMonitor(host, renderer.backend.device as GPUDevice);
  }

  /** Throws if it is known already that the scene cannot move to another device. */
  async prepareMove(): Promise<void> {
    this.#refuseIfComputed();
    await this.#lastDeviceLost;
  }

  /** Gives the scene an initialised renderer on the same canvas. */
  async moveTo(next: NodeRenderer, scene: Object3D): Promise<void> {
    if (next.backend === this.#chain.current.backend)
      throw rebuildError('`createRenderer` gave the same renderer again');
    const monitor = new DeviceMonitor(this.#host, next.backend.device as GPUDevice);
    this.monitor = monitor;
    next.domElement.getContext('webgpu')?.unconfigure();
    renewSnapshots({ canvas: next.domElement });
    await this.#chain.replace(next);
    this.#content.nextDevice();
    this.#keptScene = true;
    this.#refuseIfComputed();
    scene.traverse((object) => {
      const { shadow } = object as Partial<DirectionalLight>;
      if (shadow) shadow.needsUpdate = true;
    });
    this.#firstError = monitor.catchErrors();
    this.#host.recordStep('in-place');
    this.#host.recordInexact('the scene was uploaded again from its present data, without what shaders had stored');
  }

  /** Runs `frame`, and throws if it has used something that did not come back. */
  draw(frame: () => void): void {
    try {
      frame();
    } catch (error) {
      this.#assertComplete();
      throw this.#firstError ? rebuildError(asRecoveryError(error, 'draw-error').message) : error;
    }
    this.#assertComplete();
  }

  async verifyFrame(): Promise<void> {
    const firstError = this.#firstError;
    this.#firstError = undefined;
    const [error] = await Promise.all([firstError?.(), this.monitor?.finish()]);
    this.#assertComplete();
    if (error) throw rebuildError(error);
  }

  quiesce(): void {
    const { monitor } = this;
    this.monitor = this.#firstError = undefined;
    if (!monitor) return;
    monitor.released = true;
    // A device that the app gave is the app's to destroy.
    if (this.#chain.current.backend.parameters.device) return;
    monitor.device.destroy();
    this.#lastDeviceLost = monitor.device.lost;
  }

  #refuseIfComputed(): void {
    if (this.#content.computed) throw rebuildError('what compute shaders wrote was on the lost device');
  }

  #assertComplete(): void {
    const { lost } = this.#content;
    if (lost) throw this.#keptScene ? rebuildError(lost) : new RecoveryError('ledger-doubt', lost);
  }

  #canvasDrawn(): void {
    if (this.drewCanvas) return;
    this.drewCanvas = true;
    queueMicrotask(() => {
      this.drewCanvas = false;
      if (!this.monitor) return;
      try {
        this.#assertComplete();
        this.#onFrame();
      } catch (error) {
        this.#host.reportError(error);
      }
    });
  }
}

function rebuildError(detail: string): RecoveryError {
  return new RecoveryError('ledger-doubt', detail, {});
}
