// A page that mends itself and reports by its own calls has no view to inspect. This one stands for its first canvas.
import { type InspectedView, inspector } from '../../../../web/src/view/inspection.ts';
import type { Change, State } from '../../../../web/src/view/types.ts';

export function registerOwnView(taskId: string): void {
  const canvas = document.querySelector('canvas');
  if (!canvas) throw new Error('the page has no canvas');
  const listeners = new Set<(change: Change) => void>();
  const place: Change = { state: 'READY', epoch: 0 };
  const move = (state: State): void => {
    place.state = state;
    for (const listener of listeners) listener({ ...place });
  };
  const onLost = (): void => {
    place.epoch++;
    move('LOST');
  };
  const onRestored = (): void => {
    move('RESTORING');
    move('REPLAYING');
  };
  canvas.addEventListener('webglcontextlost', onLost, true);
  canvas.addEventListener('webglcontextrestored', onRestored, true);

  const bridge: { report(text: string): string } = Reflect.get(globalThis, 'RecoveryBridge');
  const { report } = bridge;
  bridge.report = (text) => {
    const answer = report.call(bridge, text);
    if (!JSON.parse(answer).accepted) return answer;
    const said: { state: State } = JSON.parse(text);
    if (said.state === 'READY' && place.state !== 'READY') move('READY');
    return answer;
  };

  const nothing = (): void => {};
  const view: InspectedView = {
    kind: 'watch',
    taskId,
    get state() {
      return place.state;
    },
    get epoch() {
      return place.epoch;
    },
    quality: 'full',
    lateDrops: 0,
    originalCanvas: canvas,
    canvas,
    context: canvas.getContext('webgl2') ?? canvas.getContext('webgl'),
    frames: 0,
    resources: undefined,
    ledgerBytes: 0,
    settled: true,
    posterShown: false,
    camera: undefined,
    selected: null,
    select: nothing,
    selectable: () => [],
    rebuild: () => false,
    pause: nothing,
    invalidate: nothing,
    retry: nothing,
    observe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
  inspector()?.register(view);
}
