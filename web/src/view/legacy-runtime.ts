// An app and its page are updated apart, so the `watch` script and the page's own bundle may be of different releases.
// Release 0.1.0 keeps its page-wide state in another shape. Two guards on one context give a wrong picture, so in
// either pairing the `watch` script turns itself off, and the page's own bundle does the work.

const LEGACY_PAGE = Symbol.for('scenerevive.page.1');

interface LegacyPage {
  watcher?: { stop(): void };
  /** The canvases that its guard leaves alone. */
  plain: { has(canvas: HTMLCanvasElement): boolean };
}

/** For a page's own bundle, under the `watch` script of 0.1.0. */
export function disableLegacyWatch(): void {
  const legacy: LegacyPage | undefined = Reflect.get(globalThis, LEGACY_PAGE);
  if (!legacy?.watcher) return;
  legacy.watcher.stop();
  legacy.plain = { has: () => true };
}

/** For the `watch` script. A bundle of 0.1.0 sets this global before it takes or guards a context. */
export function onLegacyBundle(listener: () => void): void {
  Object.defineProperty(globalThis, LEGACY_PAGE, {
    configurable: true,
    set(value: LegacyPage): void {
      Object.defineProperty(globalThis, LEGACY_PAGE, { value });
      listener();
    },
  });
}
