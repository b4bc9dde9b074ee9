// Holds the page's animation frames while a view has no context, so that what they would draw and read is not lost.
import { pageGlobal } from './page-global.ts';

/** The page's other animations stand still too, so a hold never outlasts this. */
const HOLD_LIMIT_MS = 3000;

interface Gate {
  /** The page's function from before the patch. */
  request?: typeof requestAnimationFrame;
  readonly holds: Set<object>;
  readonly held: Map<number, FrameRequestCallback>;
}

const gate = pageGlobal<Gate>('animation-frames', () => ({ holds: new Set(), held: new Map() }));

/** A frame that no hold delays. */
export function requestUnheldFrame(callback: FrameRequestCallback): number {
  return (gate().request ?? requestAnimationFrame)(callback);
}

/** Returns the release. A frame that was asked for before the page's first hold still runs. */
export function holdAnimationFrames(): () => void {
  const { holds, held } = gate();
  const release = (): void => {
    clearTimeout(timer);
    if (!holds.delete(release) || holds.size) return;
    for (const [id, callback] of held) {
      requestUnheldFrame((time) => {
        if (!holds.size && held.delete(id)) callback(time);
      });
    }
  };
  const timer = setTimeout(release, HOLD_LIMIT_MS);
  holds.add(release);
  gate().request ??= patch();
  return release;
}

/** Patched at the first need, so that a page where nothing fails runs on the browser's own functions. */
function patch(): typeof requestAnimationFrame {
  const { holds, held } = gate();
  const [request, cancel] = [requestAnimationFrame, cancelAnimationFrame];
  globalThis.requestAnimationFrame = (callback): number => {
    const id = request((time) => (holds.size ? held.set(id, callback) : callback(time)));
    return id;
  };
  globalThis.cancelAnimationFrame = (id): void => {
    held.delete(id);
    cancel(id);
  };
  return request;
}
