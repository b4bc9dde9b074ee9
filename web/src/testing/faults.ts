import { guardRegistry } from '../gpu/guard-registry.ts';
import type { InspectedView } from '../view/inspection.ts';
import type { State } from '../view/types.ts';
import type { PageFault } from './api.ts';
import { type Gl, type GpuCensus, type GpuContext, isGl } from './gpu-census.ts';
import { Emitter, spy } from './spy.ts';

/** Far above any browser's cap, which is 16 on a desktop and 8 on a phone. */
const EXTRA_CONTEXTS_MAX = 64;

/** Calls `trigger` at some moment. Returns the undo. */
type Moment = (trigger: () => void) => () => void;

/** Loses a view's real context, at the moment that a fault names. */
export class Faults {
  private readonly parsing = new Emitter<void>();
  private hasParsedGltf = false;
  private readonly destroyedByFault = new WeakSet<GPUDevice>();

  constructor(private readonly gpu: GpuCensus) {
    // A glTF loader starts to parse by decoding a GLB's magic word, or the JSON of a .gltf.
    spy(TextDecoder.prototype, ['decode'], (_, __, text) => {
      if (!/^glTF$|"asset"\s*:/.test(text as string)) return;
      this.hasParsedGltf = true;
      this.parsing.emit();
    });
    if (globalThis.GPUDevice) this.overrideDeviceLossReason();
  }

  async inject(fault: PageFault, view: InspectedView): Promise<void> {
    switch (fault) {
      case 'lose':
        return this.lose(view);
      case 'never-restored':
        return this.lose(view, false);
      case 'evicted':
        return this.evict(view);
      case 'lose-in-parse':
        // A view with no `build` parses nothing again, so a plain loss is all that can happen to it.
        return this.loseAt(
          view,
          fault,
          this.hasParsedGltf ? (trigger) => this.parsing.on(trigger) : entering(view, 'RESTORING'),
          (trigger) => view.rebuild() || trigger(),
        );
      case 'lose-in-upload':
        return this.loseAt(view, fault, this.midUpload(view), () => this.lose(view));
      case 'lose-in-select':
        return this.loseAt(view, fault, entering(view, 'REPLAYING'), () => this.lose(view));
      default:
        throw new Error(`"${fault}" is not a fault that a page can cause`);
    }
  }

  /** Sets a recovery or a build going, and loses the context again in the middle of it. */
  private loseAt(
    view: InspectedView,
    fault: PageFault,
    moment: Moment,
    start: (trigger: () => void) => void,
  ): Promise<void> {
    const { epoch } = view;
    const undo: (() => void)[] = [];
    const disarm = (): void => {
      for (const stop of undo) stop();
    };
    return new Promise<void>((resolve, reject) => {
      const trigger = (): void => {
        if (!view.context) return;
        disarm();
        this.lose(view);
        resolve();
      };
      const missed = view.observe((change) => {
        const over = change.epoch > epoch && ['READY', 'FAILED', 'RELEASED'].includes(change.state);
        if (over) reject(new Error(`${fault}: the view was ${change.state} before the fault's moment came`));
      });
      undo.push(moment(trigger), missed);
      start(trigger);
    }).finally(disarm);
  }

  /** A quarter of the way through the uploads that the view's objects need. */
  private midUpload(view: InspectedView): Moment {
    let left = this.gpu.lifetimeOf(contextOf(view)).ofKind('buffer', 'texture', 'program').length / 4;
    return (trigger) =>
      this.gpu.uploaded.on((context) => {
        const recovering = view.state === 'RESTORING' || view.state === 'REPLAYING';
        if (recovering && context === view.context && --left <= 0) trigger();
      });
  }

  private lose(view: InspectedView, restorable = true): void {
    const context = contextOf(view);
    const lifetime = this.gpu.lifetimeOf(context);
    if (!isGl(context)) {
      this.destroyedByFault.add(context);
      context.destroy();
      return;
    }
    const control = context.getExtension('WEBGL_lose_context');
    if (!control) throw new Error('the context is lost already');
    const stop = this.gpu.lost.on((loss) => {
      if (loss.lifetime !== lifetime) return;
      stop();
      // As after a real loss, the context comes back only if the page asked for that.
      if (restorable) setTimeout(() => loss.event?.defaultPrevented && control.restoreContext());
    });
    if (!restorable) control.restoreContext = (): void => {};
    control.loseContext();
  }

  /** Opens contexts until the browser takes the view's away, and keeps them until the view has one again. */
  private evict(view: InspectedView): void {
    const context = contextOf(view);
    if (!isGl(context)) {
      // Browsers evict no WebGPU device, so a plain loss is all that can happen to one.
      this.lose(view);
      return;
    }
    const extraContexts: (Gl | null)[] = [];
    const closeExtraContexts = (): void => {
      for (const extra of extraContexts.splice(0)) extra?.getExtension('WEBGL_lose_context')?.loseContext();
    };
    while (!context.isContextLost() && extraContexts.length < EXTRA_CONTEXTS_MAX) {
      const canvas = new OffscreenCanvas(1, 1);
      // The guard would park these, and spare the view.
      guardRegistry().excluded.add(canvas);
      const extra = canvas.getContext('webgl2');
      // The browser evicts the context that has been idle longest.
      extra?.flush();
      extraContexts.push(extra);
    }
    if (!context.isContextLost()) {
      closeExtraContexts();
      throw new Error(`evicted: the browser allowed ${EXTRA_CONTEXTS_MAX} more contexts`);
    }
    const stop = view.observe(({ state }) => {
      if (!['RESTORING', 'FAILED', 'RELEASED'].includes(state)) return;
      stop();
      closeExtraContexts();
    });
  }

  /** `destroy` is the only way to lose a device, and its reason would tell the view that the app meant it. */
  private overrideDeviceLossReason(): void {
    const nativeLost = Object.getOwnPropertyDescriptor(GPUDevice.prototype, 'lost')?.get as () => GPUDevice['lost'];
    const destroyedByFault = this.destroyedByFault;
    Object.defineProperty(GPUDevice.prototype, 'lost', {
      get(this: GPUDevice) {
        return nativeLost
          .call(this)
          .then((info) => (destroyedByFault.has(this) ? { reason: 'unknown', message: 'injected' } : info));
      },
    });
  }
}

function entering(view: InspectedView, state: State): Moment {
  return (trigger) => view.observe((change) => change.state === state && trigger());
}

function contextOf(view: InspectedView): GpuContext {
  if (!view.context) throw new Error(`the view is ${view.state} and holds no context to lose`);
  return view.context;
}
