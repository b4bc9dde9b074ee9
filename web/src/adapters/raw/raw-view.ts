import { Stage } from '../../dom/canvas-stack.ts';
import { page } from '../../view/page.ts';
import { CoreView } from '../../view/view-controller.ts';
import type { Way } from './backend.ts';
import { RawAdapter } from './raw-adapter.ts';
import type { Place, RawOptions, RawView } from './types.ts';

class TableView extends CoreView<RawAdapter> implements RawView {
  get canvas(): HTMLCanvasElement {
    return this.adapter.stage.surface;
  }

  remake(name: string): void {
    this.adapter.remake(name);
  }
}

export function startView(kind: string, options: RawOptions & Place, ways: Way[]): RawView {
  const { canvas, container } = options;
  if (canvas !== undefined && (container || canvas?.localName !== 'canvas')) {
    throw new TypeError('SceneRevive: give either a `container` or a `canvas` element');
  }
  const { stage, frame } = canvas ? { stage: new Stage(canvas), frame: canvas } : Stage.within(container);
  const box = canvas ? undefined : frame;
  page().watcher?.stop();
  return new TableView({
    ...options,
    stage,
    frame,
    createAdapter: (host) => new RawAdapter(host, { kind, ways, options, stage, box }),
  });
}

/** A misspelt fallback would otherwise be found missing only when it is needed. */
export function checkFallback(fallback: unknown, steps: string[]): void {
  if (fallback === undefined) return;
  const known = typeof fallback === 'object' && Object.keys(fallback ?? {}).every((step) => steps.includes(step));
  if (!known) throw new TypeError(`SceneRevive: \`fallback\` must be an object with ${steps.join(' or ')}`);
}
