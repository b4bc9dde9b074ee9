import type { CanvasStack } from '../dom/canvas-stack.ts';
import type { Quality } from '../generated/wire.ts';
import type { Change } from '../recovery/change.ts';
import type { Adapter } from './adapter.ts';
import type { InspectedView } from './inspection.ts';
import type { Presenter } from './presenter.ts';

interface ViewAccess extends Pick<InspectedView, 'select' | 'invalidate' | 'retry' | 'observe'> {
  taskId(): string | null;
  status(): Change;
  quality(): Quality;
  selected(): string | null;
  lateDrops(): number;
  restart(): void;
}

type Method = 'select' | 'selectable' | 'rebuild' | 'pause' | 'invalidate' | 'retry' | 'observe';
type Property = Exclude<keyof InspectedView, Method | 'camera'>;

/** A view as `scenerevive/testing` sees it. */
export function inspectedView(
  adapter: Adapter,
  canvases: CanvasStack,
  presenter: Pick<Presenter, 'loop' | 'frames' | 'settled'>,
  view: ViewAccess,
): InspectedView {
  const methods: Pick<InspectedView, Method | 'camera'> = {
    get camera(): unknown {
      return adapter.saveCamera?.();
    },
    set camera(camera: unknown) {
      adapter.loadCamera?.(camera);
      view.invalidate();
    },
    select: view.select,
    selectable: () => adapter.selectable?.() ?? [],
    rebuild: () => {
      if (adapter.discard) view.restart();
      return adapter.discard !== undefined;
    },
    pause: (paused) => {
      presenter.loop.paused = paused;
    },
    invalidate: view.invalidate,
    retry: view.retry,
    observe: view.observe,
  };
  const getters: { [Name in Property]: () => InspectedView[Name] } = {
    kind: () => adapter.kind,
    taskId: view.taskId,
    state: () => view.status().state,
    epoch: () => view.status().epoch,
    quality: view.quality,
    selected: view.selected,
    lateDrops: view.lateDrops,
    originalCanvas: () => canvases.original,
    canvas: () => canvases.current,
    posterShown: () => canvases.posterShown,
    context: () => adapter.context,
    resources: () => adapter.resources?.(),
    ledgerBytes: () => adapter.ledgerBytes ?? 0,
    frames: () => presenter.frames,
    settled: () => presenter.settled,
  };
  for (const [name, get] of Object.entries(getters)) Object.defineProperty(methods, name, { get, enumerable: true });
  return methods as InspectedView;
}
