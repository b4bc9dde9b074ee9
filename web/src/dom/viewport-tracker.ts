/** Whether a view is on the screen, and whether the user reached for it last. */
export class Sight {
  static #touched: Sight | undefined;
  readonly #element: HTMLElement;
  readonly #onChange: () => void;
  readonly #observer: IntersectionObserver;
  #inSight: boolean | undefined;

  constructor(element: HTMLElement, onChange: () => void) {
    this.#element = element;
    this.#onChange = onChange;
    this.#observer = new IntersectionObserver((entries) => {
      this.#inSight = entries.at(-1)?.isIntersecting;
      onChange();
    });
    this.#observer.observe(element);
    element.addEventListener('pointerdown', this.#touch, { capture: true, passive: true });
  }

  get inSight(): boolean {
    if (this.#inSight === undefined) {
      // The observer first answers a frame from now, and the first views are choosing contexts already.
      const { top, right, bottom, left } = this.#element.getBoundingClientRect();
      this.#inSight = bottom > 0 && right > 0 && top < innerHeight && left < innerWidth;
    }
    return this.#inSight;
  }

  get touched(): boolean {
    return Sight.#touched === this;
  }

  dispose(): void {
    if (this.touched) Sight.#touched = undefined;
    this.#observer.disconnect();
    this.#element.removeEventListener('pointerdown', this.#touch, { capture: true });
  }

  readonly #touch = (): void => {
    Sight.#touched = this;
    this.#onChange();
  };
}
