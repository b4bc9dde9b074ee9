import { CanvasStack } from '../../dom/canvas-stack.ts';
import { setBudget } from '../../ledger/index.ts';
import { createController } from '../../view/controller.ts';
import type { Controller } from '../../view/plain-controller.ts';
import { PublicView } from '../../view/public-view.ts';
import type { Backend } from './backend.ts';
import { RawAdapter } from './raw-adapter.ts';
import type { Placement, RawOptions, RawView } from './types.ts';

class TableView extends PublicView implements RawView {
  readonly #adapter: RawAdapter;

  constructor(controller: Controller<RawAdapter>) {
    super(controller);
    this.#adapter = controller.adapter;
  }

  get canvas(): HTMLCanvasElement {
    return this.#adapter.canvases.original;
  }

  remake(name: string): void {
    this.#adapter.remake(name);
  }
}

export function startView(kind: string, options: RawOptions & Placement, backends: Backend[]): RawView {
  const { canvas, container } = options;
  if (canvas !== undefined && (container || canvas?.localName !== 'canvas')) {
    throw new TypeError('SceneRevive: give either a `container` or a `canvas` element');
  }
  if (options.budgetBytes !== undefined) setBudget(options.budgetBytes);
  const { canvases, box } = canvas ? { canvases: new CanvasStack(canvas) } : CanvasStack.within(container);
  const controller = createController({
    ...options,
    canvases,
    element: box ?? canvases.original,
    createAdapter: (host) => new RawAdapter(host, { kind, backends, options, canvases, box }),
  });
  return new TableView(controller);
}

/** A misspelt fallback would otherwise be found missing only when it is needed. */
export function checkFallback(fallback: unknown, steps: string[]): void {
  if (fallback === undefined) return;
  const known = typeof fallback === 'object' && Object.keys(fallback ?? {}).every((step) => steps.includes(step));
  if (!known) throw new TypeError(`SceneRevive: \`fallback\` must be an object with ${steps.join(' or ')}`);
}
