import type { Stage } from '../dom/canvas-stack.ts';
import type { Recovery } from '../recovery/recovery.ts';
import type { InspectedView } from './inspection.ts';
import type { TaskRecord } from './page.ts';
import type { Presenter } from './presenter.ts';
import type { CoreView } from './view-controller.ts';

interface Parts {
  stage: Stage;
  recovery: Recovery;
  presenter: Presenter;
  record: TaskRecord;
}

type Method = 'select' | 'selectable' | 'rebuild' | 'pause' | 'invalidate' | 'retry' | 'observe';
type Reading = Exclude<keyof InspectedView, Method | 'camera'>;

/** A view as `scenerevive/testing` sees it. */
export function describeView(view: CoreView, { stage, recovery, presenter, record }: Parts): InspectedView {
  const { adapter } = view;
  const methods: Pick<InspectedView, Method | 'camera'> = {
    get camera(): unknown {
      return adapter.saveCamera?.();
    },
    set camera(camera: unknown) {
      adapter.loadCamera?.(camera);
      view.invalidate();
    },
    select: (id) => view.select(id),
    selectable: () => adapter.selectable?.() ?? [],
    rebuild: () => {
      if (adapter.discard) recovery.restart('retry', {});
      return adapter.discard !== undefined;
    },
    pause: (paused) => {
      presenter.loop.paused = paused;
    },
    invalidate: () => view.invalidate(),
    retry: () => view.retry(),
    observe: (listener) => view.on('report', listener),
  };
  const readings: { [Name in Reading]: () => InspectedView[Name] } = {
    kind: () => adapter.kind,
    taskId: () => view.taskId,
    state: () => view.state,
    epoch: () => view.epoch,
    quality: () => view.quality,
    selected: () => view.selected,
    lateDrops: () => record.lateDrops,
    surface: () => stage.surface,
    canvas: () => stage.canvas,
    posterShown: () => stage.posterShown,
    context: () => adapter.context,
    resources: () => adapter.resources?.(),
    ledgerBytes: () => adapter.ledgerBytes ?? 0,
    frames: () => presenter.frames,
    settled: () => presenter.settled,
  };
  for (const [name, get] of Object.entries(readings)) Object.defineProperty(methods, name, { get, enumerable: true });
  return methods as InspectedView;
}
