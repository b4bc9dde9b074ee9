/** Fewer pixels are the one saving that needs nothing of the app. */
export const REDUCED_PIXEL_RATIO = 1.5;

export interface Size {
  /** CSS pixels. */
  width: number;
  height: number;
  pixelRatio: number;
}

/** The size of the box, or undefined while it is out of the layout. */
export function measure(box: HTMLElement): Size | undefined {
  const { clientWidth: width, clientHeight: height } = box;
  return width > 0 && height > 0 ? { width, height, pixelRatio: devicePixelRatio } : undefined;
}

/** Hears of resizing, rotation and a changed pixel ratio. Returns the undo. */
export function onResize(box: HTMLElement, listener: () => void): () => void {
  const observer = new ResizeObserver(listener);
  observer.observe(box);
  let ratio: MediaQueryList | undefined;
  const followRatio = (): void => {
    if (ratio) ratio.onchange = null;
    ratio = matchMedia(`(resolution:${devicePixelRatio}dppx)`);
    ratio.onchange = (): void => {
      followRatio();
      listener();
    };
  };
  followRatio();
  return () => {
    observer.disconnect();
    if (ratio) ratio.onchange = null;
  };
}
