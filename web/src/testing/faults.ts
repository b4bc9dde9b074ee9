import type { InspectedView } from '../view/inspection.ts';
import type { State } from '../view/types.ts';
import type { PageFault } from './api.ts';
import { type Gl, type GpuCensus, type GpuContext, isGl } from './gpu-census.ts';
import { Signal, spy } from './spy.ts';

/** Far above any browser's cap, which is 16 on a desktop and 8 on a phone. */
const RIVAL_CONTEXTS_MAX = 64;

/** Calls `strike` at some moment. Returns the undo. */
type Moment = (strike: () => void) => () => void;

/** Loses a view's real context, at the moment that a fault names. */
export class Faults {
  private readonly parsing = new Signal<void>();
  private hasParsedGltf = false;
  private readonly doomedDevices = new WeakSet<GPUDevice>();

  constructor(private readonly gpu: GpuCensus) {
    // A glTF loader starts to parse by decoding a GLB's magic word, or the JSON of a .gltf.
    spy(TextDecoder.prototype, ['decode'], (_, __, text) => {
      if (!/^glTF$|"asset"\s*:/.test(text as string)) return;
      this.hasParsedGltf = true;
      this.parsing.emit();
    });
    if (globalThis.GPUDevice) this.disguiseDeviceLosses();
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
          this.hasParsedGltf ? (strike) => this.parsing.on(strike) : entering(view, 'RESTORING'),
          (strike) => view.rebuild() || strike(),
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
    start: (strike: () => void) => void,
  ): Promise<void> {
    const { epoch } = view;
    const undo: (() => void)[] = [];
    const disarm = (): void => {
      for (const stop of undo) stop();
    };
    return new Promise<void>((resolve, reject) => {
      const strike = (): void => {
        if (!view.context) return;
        disarm();
        this.lose(view);
        resolve();
      };
      const missed = view.observe((change) => {
        const over = change.epoch > epoch && ['READY', 'FAILED', 'RELEASED'].includes(change.state);
        if (over) reject(new Error(`${fault}: the view was ${change.state} before the fault's moment came`));
      });
      undo.push(moment(strike), missed);
      start(strike);
    }).finally(disarm);
  }

  /** A quarter of the way through the uploads that the view's objects need. */
  private midUpload(view: InspectedView): Moment {
    const { objects } = this.gpu.lifeOf(contextOf(view));
    let left = ['buffer', 'texture', 'program'].reduce((sum, kind) => sum + (objects.get(kind) ?? 0), 0) / 4;
    return (strike) =>
      this.gpu.uploaded.on((context) => {
        const recovering = view.state === 'RESTORING' || view.state === 'REPLAYING';
        if (recovering && context === view.context && --left <= 0) strike();
      });
  }

  private lose(view: InspectedView, restorable = true): void {
    const context = contextOf(view);
    const life = this.gpu.lifeOf(context);
    if (!isGl(context)) {
      this.doomedDevices.add(context);
      context.destroy();
      return;
    }
    const control = context.getExtension('WEBGL_lose_context');
    if (!control) throw new Error('the context is lost already');
    const stop = this.gpu.lost.on((loss) => {
      if (loss.life !== life) return;
      stop();
      // As after a real loss, the context comes back only if the page asked for that.
      if (restorable) setTimeout(() => loss.event?.defaultPrevented && control.restoreContext());
    });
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
    const rivals: (Gl | null)[] = [];
    const closeRivals = (): void => {
      for (const rival of rivals.splice(0)) rival?.getExtension('WEBGL_lose_context')?.loseContext();
    };
    while (!context.isContextLost() && rivals.length < RIVAL_CONTEXTS_MAX) {
      const rival = new OffscreenCanvas(1, 1).getContext('webgl2');
      // The browser evicts the context that has been idle longest.
      rival?.flush();
      rivals.push(rival);
    }
    if (!context.isContextLost()) {
      closeRivals();
      throw new Error(`evicted: the browser allowed ${RIVAL_CONTEXTS_MAX} more contexts`);
    }
    const stop = view.observe(({ state }) => {
      if (!['RESTORING', 'FAILED', 'RELEASED'].includes(state)) return;
      stop();
      closeRivals();
    });
  }

  /** `destroy` is the only way to lose a device, and its reason would tell the view that the app meant it. */
  private disguiseDeviceLosses(): void {
    const nativeLost = Object.getOwnPropertyDescriptor(GPUDevice.prototype, 'lost')?.get as () => GPUDevice['lost'];
    const doomed = this.doomedDevices;
    Object.defineProperty(GPUDevice.prototype, 'lost', {
      get(this: GPUDevice) {
        return nativeLost
          .call(this)
          .then((info) => (doomed.has(this) ? { reason: 'unknown', message: 'injected' } : info));
      },
    });
  }
}

function entering(view: InspectedView, state: State): Moment {
  return (strike) => view.observe((change) => change.state === state && strike());
}

function contextOf(view: InspectedView): GpuContext {
  if (!view.context) throw new Error(`the view is ${view.state} and holds no context to lose`);
  return view.context;
}
