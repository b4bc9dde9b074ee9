import { DeviceMonitor } from '../../gpu/device-monitor.ts';
import { refuseSoftware } from '../../gpu/software-check.ts';
import { renewSnapshots } from '../../gpu/webgl.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { RecoveryError } from '../../recovery/recovery-error.ts';
import {
  type Backend,
  type BackendHost,
  checkDraw,
  type FactoryObjects,
  takeContext,
  usedCanvases,
} from './backend.ts';
import { Interceptors } from './interceptors.ts';
import { type Entry, entriesOf, type MadeBy, type Resources } from './table.ts';

/** What WebGPU's factories and `draw` are given. The context is configured for the device. */
export interface Gpu {
  device: GPUDevice;
  context: GPUCanvasContext;
  format: GPUTextureFormat;
}

export interface WebGPURecipe<Given extends Resources<Gpu> = Resources<Gpu>> {
  /** For `requestAdapter`. Every later adapter is asked for with the same. */
  adapter?: GPURequestAdapterOptions;
  /** An adapter that lacks one of these features or limits is not used. */
  requiredFeatures?: readonly GPUFeatureName[];
  requiredLimits?: Record<string, number>;
  /** Enabled where the adapter has them. */
  optionalFeatures?: readonly GPUFeatureName[];
  /** For `configure`. The format is the browser's preferred one unless this names another. */
  configuration?: Partial<Omit<GPUCanvasConfiguration, 'device'>>;
  resources?: Given;
  draw(gpu: Gpu, made: MadeBy<Given>, timeMs: number): void;
}

const CREATE_METHODS = ['createBuffer', 'createTexture', 'createQuerySet'];

export class WebGPUBackend implements Backend<Gpu> {
  readonly quality = 'full';
  readonly entries: Entry<Gpu>[];
  readonly #recipe: WebGPURecipe;
  readonly #interceptors = new Interceptors();
  /** Present from an epoch's first frame on. */
  #firstError: (() => Promise<string | undefined>) | undefined;
  #verified = false;
  #drewCanvas = false;
  #monitor: DeviceMonitor | undefined;
  #host: BackendHost | undefined;
  #context: GPUCanvasContext | null = null;

  constructor(recipe: WebGPURecipe) {
    checkDraw(recipe?.draw, 'draw');
    this.entries = entriesOf(recipe.resources);
    this.#recipe = { ...recipe, adapter: { ...recipe.adapter } };
  }

  get context(): GPUDevice | null {
    return this.#monitor?.device ?? null;
  }

  async open(epoch: Epoch, host: BackendHost): Promise<Gpu> {
    const device = await this.#requestDevice(epoch, host);
    if (epoch.ended) device.destroy();
    epoch.signal.throwIfAborted();
    this.#host = host;
    this.#monitor = new DeviceMonitor(host.view, device);
    const used = usedCanvases.has(host.canvases.original);
    const context = takeContext(host.canvases, (canvas) => canvas.getContext('webgpu'));
    this.#context = context;
    if (!context) {
      this.quiesce();
      throw new RecoveryError('no-context', 'the canvas gives no WebGPU context');
    }
    const { format = navigator.gpu.getPreferredCanvasFormat(), ...configuration } = this.#recipe.configuration ?? {};
    if (used) renewSnapshots(context);
    // The canvas is black from here on, and stays under the poster until the first frame is finished.
    context.configure({ ...configuration, device, format });
    this.#interceptors.reads(context, ['getCurrentTexture'], () => {
      this.#drewCanvas = true;
      queueMicrotask(host.canvasDrawn);
    });
    return { device, context, format };
  }

  trackFactory({ device, context }: Gpu, interceptors: Interceptors, onSizeRead: () => void): FactoryObjects {
    const objects: GPUBuffer[] = [];
    for (const name of CREATE_METHODS) interceptors.calls(device, name, (object) => objects.push(object as GPUBuffer));
    interceptors.reads(context, ['getCurrentTexture'], onSizeRead);
    const firstError = (this.#monitor as DeviceMonitor).catchErrors();
    let error: Promise<string | undefined> | undefined;
    return {
      end: () => {
        error = firstError();
      },
      validate: () => error,
      free: () => {
        for (const object of objects) object.destroy();
      },
    };
  }

  draw(gpu: Gpu, made: object, timeMs: number): boolean {
    if (!this.#verified) this.#firstError ??= this.#monitor?.catchErrors();
    this.#drewCanvas = false;
    this.#recipe.draw(gpu, made as never, timeMs);
    return this.#drewCanvas;
  }

  async verifyFrame(drawAgain: () => void): Promise<void> {
    this.#verified = true;
    const [error] = await Promise.all([this.#firstError?.(), this.#monitor?.finish()]);
    if (error) throw new RecoveryError('draw-error', error);
    // Listeners read the canvas in the task of READY, and the frame that was waited for has left it by now.
    drawAgain();
  }

  contextIsDead(): boolean {
    return this.#monitor?.dead ?? false;
  }

  quiesce(): void {
    const monitor = this.#monitor;
    this.#monitor = this.#firstError = undefined;
    this.#verified = false;
    if (!monitor) return;
    this.#interceptors.close();
    monitor.released = true;
    this.#context?.unconfigure();
    monitor.device.destroy();
    this.#context = null;
    this.#host?.canvases.setReplacement(undefined);
  }

  async #requestDevice(epoch: Epoch, { canvases }: BackendHost): Promise<GPUDevice> {
    const { requiredFeatures = [], optionalFeatures = [], requiredLimits = {} } = this.#recipe;
    if (!navigator.gpu) throw new RecoveryError('webgl-unavailable', 'the browser has no WebGPU');
    const adapter = await epoch.fence(navigator.gpu.requestAdapter(this.#recipe.adapter).catch(() => null));
    if (!adapter) throw new RecoveryError('no-context', 'the browser gives no WebGPU adapter');
    const missing = [
      ...requiredFeatures.filter((feature) => !adapter.features.has(feature)),
      ...Object.keys(requiredLimits).filter((name) => !meets(adapter.limits, name, requiredLimits[name])),
    ];
    if (missing.length > 0) throw new RecoveryError('poorer-context', `the adapter lacks ${missing.join(', ')}`);
    refuseSoftware(canvases, nameOf(adapter));
    const features = [...requiredFeatures, ...optionalFeatures.filter((feature) => adapter.features.has(feature))];
    const request = adapter.requestDevice({ requiredFeatures: features, requiredLimits }).catch((error) => {
      throw new RecoveryError('no-context', `the adapter gives no device: ${error.message}`);
    });
    return epoch.fence(request, (late) => late.destroy());
  }
}

/** Limits named `min…` are alignments, of which less is better. */
function meets(limits: GPUSupportedLimits, name: string, wanted: number): boolean {
  const offered = Reflect.get(limits, name);
  return name.startsWith('min') ? offered <= wanted : offered >= wanted;
}

function nameOf(adapter: GPUAdapter): string {
  // chromium-114: it has no `info`, and has on the adapter the flag that later moved there.
  const info = adapter.info ?? adapter;
  // chromium-114: see above.
  return info.isFallbackAdapter ? 'a software adapter' : `${info.architecture} ${info.description}`.trim();
}
