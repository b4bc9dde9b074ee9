import type { InspectedView } from '../view/inspection.ts';
import type { Census } from './api.ts';
import type { Frames } from './frames.ts';
import { type ContextLifetime, GpuCensus } from './gpu-census.ts';
import { ListenerCensus } from './listener-census.ts';

/** How many there are of each thing that could leak. */
export type Counts = Map<string, number>;

/** A fence that waits for the GPU, or a short animation, is gone within this many frames. */
const TRANSIENT_FRAMES = 60;

/** The leak audit. It asks the browser, never the product, what exists. */
export class Audit {
  // The GPU census comes first, so that its own listeners are not counted.
  readonly gpu = new GpuCensus();
  private readonly listeners = new ListenerCensus();

  constructor(
    private readonly frames: Frames,
    private readonly views: ReadonlySet<InspectedView>,
  ) {}

  census(): Census {
    const lifetimes = this.gpu.living();
    return {
      contexts: lifetimes.length,
      glObjects: lifetimes.reduce((sum, lifetime) => sum + lifetime.objects.size, 0),
      listeners: this.listeners.types().length,
      canvases: canvasesUnder(document).length,
      frameLoops: this.frames.pending,
    };
  }

  /** The objects of one context, and the page's listeners and canvases. Fences come and go, and are left out. */
  counts(lifetime: ContextLifetime | undefined): Counts {
    const counts: Counts = new Map();
    const add = (kind: string): void => void counts.set(kind, (counts.get(kind) ?? 0) + 1);
    for (const { kind } of lifetime?.objects ?? []) if (kind !== 'sync') add(kind);
    const views = [...this.views];
    // A recovered view draws on one fresh canvas beside its first. That canvas and its listeners go at the next loss.
    const fresh = new Set(views.filter((view) => view.canvas !== view.originalCanvas).map((view) => view.canvas));
    for (const type of this.listeners.types(fresh)) add(`${type} listener`);
    return counts.set('canvas', canvasesUnder(document).filter((canvas) => !fresh.has(canvas)).length);
  }

  /** What can be compared only between two moments at which the page is at rest. */
  countsAtRest(lifetime: ContextLifetime | undefined): Counts {
    return this.counts(lifetime)
      .set('context', this.gpu.living().length)
      .set('frame loop', this.frames.pending)
      .set('sync', lifetime?.ofKind('sync').length ?? 0);
  }

  /** Like `countsAtRest`, but a fence or a frame loop beyond `baseline` counts only if it lasts. */
  async lastingCounts(lifetime: ContextLifetime | undefined, baseline: Counts): Promise<Counts> {
    const counts = this.countsAtRest(lifetime);
    const fences = lifetime?.ofKind('sync') ?? [];
    const isAbove = (kind: string): boolean => (counts.get(kind) ?? 0) > (baseline.get(kind) ?? 0);
    for (let frame = 0; frame < TRANSIENT_FRAMES && ['sync', 'frame loop'].some(isAbove); frame++) {
      await this.frames.next();
      await new Promise((resolve) => setTimeout(resolve));
      counts.set('sync', fences.filter((fence) => lifetime?.objects.has(fence)).length);
      counts.set('frame loop', Math.min(counts.get('frame loop') ?? 0, this.frames.pending));
    }
    return counts;
  }
}

/** A view at another quality draws with other objects and listeners, so only these can be compared. */
const AT_ANY_QUALITY = ['canvas', 'context', 'frame loop'];

/** What grew, and by how much. Less of one thing does not excuse more of another. */
export function growth(before: Counts, after: Counts, sameQuality: boolean): { leakDelta: number; leaks: string[] } {
  const grown = [...after]
    .map(([kind, count]) => ({ kind, by: count - (before.get(kind) ?? 0) }))
    .filter(({ kind, by }) => by > 0 && (sameQuality || AT_ANY_QUALITY.includes(kind)));
  return {
    leakDelta: grown.reduce((sum, { by }) => sum + by, 0),
    leaks: grown.map(({ kind, by }) => `${kind} +${by}`),
  };
}

export function canvasesUnder(root: ParentNode): HTMLCanvasElement[] {
  return [...root.querySelectorAll('*')].flatMap((element) => {
    if (element.localName === 'canvas') return [element as HTMLCanvasElement];
    return element.shadowRoot ? canvasesUnder(element.shadowRoot) : [];
  });
}
