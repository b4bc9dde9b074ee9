import type { InspectedView } from '../view/inspection.ts';
import type { Census } from './api.ts';
import type { Frames } from './frames.ts';
import { GpuCensus, type Life } from './gpu-census.ts';
import { ListenerCensus } from './listener-census.ts';

/** How many there are of each thing that could leak. */
export type Tally = Map<string, number>;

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
    const lives = this.gpu.living();
    return {
      contexts: lives.length,
      glObjects: lives.reduce((sum, life) => sum + life.total, 0),
      listeners: this.listeners.types().length,
      canvases: canvasesUnder(document).length,
      frameLoops: this.frames.pending,
    };
  }

  /** The objects of one context, and the page's listeners and canvases. */
  tally(life: Life | undefined): Tally {
    const tally: Tally = new Map(life?.objects);
    const views = [...this.views];
    // A recovered view draws on one fresh canvas beside its first. That canvas and its listeners go at the next loss.
    const fresh = new Set(views.filter((view) => view.canvas !== view.originalCanvas).map((view) => view.canvas));
    for (const type of this.listeners.types(fresh))
      tally.set(`${type} listener`, (tally.get(`${type} listener`) ?? 0) + 1);
    return tally.set('canvas', canvasesUnder(document).filter((canvas) => !fresh.has(canvas)).length);
  }

  /** What can be compared only between two moments at which the page is at rest. */
  tallyAtRest(life: Life | undefined): Tally {
    return this.tally(life).set('context', this.gpu.living().length).set('frame loop', this.frames.pending);
  }
}

/** A view at another quality draws with other objects and listeners, so only these can be compared. */
const AT_ANY_QUALITY = ['canvas', 'context', 'frame loop'];

/** What grew, and by how much. Less of one thing does not excuse more of another. */
export function growth(before: Tally, after: Tally, sameQuality: boolean): { leakDelta: number; leaks: string[] } {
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
    if (element instanceof HTMLCanvasElement) return [element];
    return element.shadowRoot ? canvasesUnder(element.shadowRoot) : [];
  });
}
