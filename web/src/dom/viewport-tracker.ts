/** Whether an element is in the viewport, and whether it is the one that the user touched last. */
export class ViewportTracker {
  static #lastTouched: ViewportTracker | undefined;
  readonly #element: HTMLElement;
  readonly #onChange: () => void;
  readonly #observer: IntersectionObserver;
  #inViewport: boolean | undefined;

  constructor(element: HTMLElement, onChange: () => void) {
    this.#element = element;
    this.#onChange = onChange;
    this.#observer = new IntersectionObserver((entries) => {
      this.#inViewport = entries.at(-1)?.isIntersecting;
      onChange();
    });
    this.#observer.observe(element);
    element.addEventListener('pointerdown', this.#onPointerDown, { capture: true, passive: true });
  }

  get inViewport(): boolean {
    if (this.#inViewport === undefined) {
      // The observer first answers a frame from now, and the first views are choosing contexts already.
      const { top, right, bottom, left } = this.#element.getBoundingClientRect();
      this.#inViewport = bottom > 0 && right > 0 && top < innerHeight && left < innerWidth;
    }
    return this.#inViewport;
  }

  get touchedLast(): boolean {
    return ViewportTracker.#lastTouched === this;
  }

  dispose(): void {
    if (this.touchedLast) ViewportTracker.#lastTouched = undefined;
    this.#observer.disconnect();
    this.#element.removeEventListener('pointerdown', this.#onPointerDown, { capture: true });
  }

  readonly #onPointerDown = (): void => {
    ViewportTracker.#lastTouched = this;
    this.#onChange();
  };
}
