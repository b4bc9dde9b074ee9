import { copySize, forward } from './canvas-forwarding.ts';
import { Overlay } from './overlay.ts';

const FILL = 'all:initial;position:absolute;inset:0;width:100%;height:100%;pointer-events:none;visibility:inherit;';
const MESSAGE = 'display:grid;place-items:center;text-align:center;font:14px sans-serif;color:inherit';
const FADE_MS = 200;

/**
 * What the user sees of a view. The first canvas keeps its place and takes all input; a fresh canvas, the poster or
 * a message lie over it as needed.
 */
export class Stage {
  readonly #message = document.createElement('div');
  #surface: HTMLCanvasElement;
  #overlay: Overlay;
  #fresh: HTMLCanvasElement | undefined;
  #unforward: (() => void) | undefined;
  #poster: HTMLImageElement | undefined;
  #covered = false;
  #fade: Animation | undefined;
  #appObjectPosition: string | undefined;
  #used = false;
  /** Called when the app has taken the first canvas out of the document. */
  onDetached: (() => void) | undefined;

  constructor(surface: HTMLCanvasElement) {
    this.#surface = surface;
    this.#overlay = this.#createOverlay();
    this.#message.style.cssText = FILL + MESSAGE;
    this.#message.role = 'status';
  }

  /** A stage for a view that owns its canvas. The frame fills the container. */
  static within(container: HTMLElement): { stage: Stage; frame: HTMLElement } {
    if (container?.nodeType !== Node.ELEMENT_NODE) throw new TypeError('SceneRevive: `container` must be an element');
    const frame = document.createElement('div');
    frame.dataset.scenerevive = 'view';
    frame.style.cssText = 'position:relative;width:100%;height:100%';
    const canvas = frame.appendChild(fillingCanvas());
    // First, so that the app's own buttons in the container are painted over it.
    container.prepend(frame);
    return { stage: new Stage(canvas), frame };
  }

  get surface(): HTMLCanvasElement {
    return this.#surface;
  }

  /** The canvas that the picture is drawn on. */
  get canvas(): HTMLCanvasElement {
    return this.#fresh ?? this.#surface;
  }

  get posterShown(): boolean {
    return this.#poster?.isConnected ?? false;
  }

  /** A first canvas that has had no context, for an engine that starts from nothing. */
  newSurface(): HTMLCanvasElement {
    if (this.#used) {
      const old = this.#surface;
      this.setFresh(undefined);
      this.#overlay.hide();
      this.#surface = fillingCanvas();
      copySize(old, this.#surface);
      old.replaceWith(this.#surface);
      this.#appObjectPosition = undefined;
      this.#overlay = this.#createOverlay();
      this.#arrange();
    }
    this.#used = true;
    return this.#surface;
  }

  /** Lays a canvas over the first, which answers for it from now on. */
  setFresh(canvas: HTMLCanvasElement | undefined): void {
    this.#unforward?.();
    this.#fresh = canvas;
    this.#unforward = canvas && forward(this.#surface, canvas);
    if (canvas) canvas.style.cssText = `${FILL}image-rendering:inherit`;
    this.#arrange();
  }

  setPoster(image: HTMLImageElement): void {
    image.style.cssText = `${FILL}object-fit:cover`;
    image.dataset.scenerevive = 'poster';
    this.#poster = image;
    if (this.#covered) this.#arrange();
  }

  /** Hides the canvas behind the poster, or behind the message if there is none. */
  cover(message: string): void {
    this.#fade?.cancel();
    this.#fade = undefined;
    this.#covered = true;
    this.#message.textContent = message;
    this.#arrange();
  }

  uncover(fade = false): void {
    this.#covered = false;
    if (fade && this.posterShown) {
      this.#fade = this.#poster?.animate({ opacity: [1, 0] }, FADE_MS);
      if (this.#fade) this.#fade.onfinish = (): void => this.uncover();
    } else {
      this.#fade = undefined;
    }
    this.#arrange();
  }

  /** Leaves the first canvas as the app made it. */
  clear(): void {
    this.#poster = undefined;
    this.setFresh(undefined);
    this.uncover();
  }

  #createOverlay(): Overlay {
    return new Overlay(this.#surface, () => {
      if (this.#fresh) copySize(this.#surface, this.#fresh);
      if (!this.#surface.isConnected) this.onDetached?.();
    });
  }

  #arrange(): void {
    const cover = this.#covered || this.#fade ? (this.#poster ?? this.#message) : undefined;
    const layers = [this.#fresh, cover].filter((layer) => layer !== undefined);
    const box = this.#overlay.element;
    // A canvas that stays is not moved: that would cost it a frame.
    for (const child of [...box.children]) if (!layers.includes(child as HTMLDivElement)) child.remove();
    if (this.#fresh && !this.#fresh.parentNode) box.prepend(this.#fresh);
    if (cover && cover.parentNode !== box) box.append(cover);
    if (this.#fresh) this.#fresh.style.visibility = this.#covered ? 'hidden' : 'inherit';
    this.#blankSurface(this.#covered || this.#fresh !== undefined);
    if (layers.length > 0) this.#overlay.show();
    else this.#overlay.hide();
  }

  /** A lost canvas paints itself white. Moving its picture out of its box, unlike opacity, changes no stacking. */
  #blankSurface(blank: boolean): void {
    const { style } = this.#surface;
    if (blank) {
      this.#appObjectPosition ??= style.objectPosition;
      style.objectPosition = '-99999px 0';
    } else if (this.#appObjectPosition !== undefined) {
      style.objectPosition = this.#appObjectPosition;
      this.#appObjectPosition = undefined;
    }
  }
}

function fillingCanvas(): HTMLCanvasElement {
  const canvas = document.createElement('canvas');
  canvas.style.cssText = 'display:block;width:100%;height:100%';
  return canvas;
}
