import { copySize, forwardExports, forwardImage, forwardSize } from './canvas-forwarding.ts';
import { Overlay } from './overlay.ts';

const FILL =
  'all:initial;position:absolute;inset:0;width:100%;height:100%;pointer-events:none;visibility:inherit;object-position:inherit;';
const MESSAGE = 'display:grid;place-items:center;text-align:center;font:14px sans-serif;color:inherit';
const FADE_MS = 200;

/**
 * The elements that show a view. The original canvas keeps its place in the layout and takes all input. A
 * replacement canvas lies over it as needed, and over both the poster or a message.
 */
export class CanvasStack {
  readonly #message = document.createElement('div');
  #original: HTMLCanvasElement;
  #overlay: Overlay;
  #replacement: HTMLCanvasElement | undefined;
  /** Present while the replacement is the canvas that is drawn on. */
  #unforwardSize: (() => void) | undefined;
  #unforwardExports: (() => void) | undefined;
  #contextIsDead: (() => boolean) | undefined;
  /** The poster as a canvas, made at the first read that needs it. */
  #posterCanvas: HTMLCanvasElement | undefined;
  #canvasIsLive = false;
  #poster: HTMLImageElement | undefined;
  #canvasHidden = false;
  #fade: Animation | undefined;
  #appObjectPosition: string | undefined;
  #originalUsed = false;
  /** Called when the app has taken the original out of the document. */
  onDetached: (() => void) | undefined;

  constructor(original: HTMLCanvasElement) {
    this.#original = original;
    this.#overlay = this.#createOverlay();
    this.#message.style.cssText = FILL + MESSAGE;
    this.#message.role = 'status';
  }

  /** For a view that makes its own canvas, in a box that fills the container. */
  static within(container: HTMLElement): { canvases: CanvasStack; box: HTMLElement } {
    if (container?.nodeType !== Node.ELEMENT_NODE) throw new TypeError('SceneRevive: `container` must be an element');
    const box = document.createElement('div');
    box.dataset.scenerevive = 'view';
    box.style.cssText = 'position:relative;width:100%;height:100%';
    const canvas = box.appendChild(fillingCanvas());
    // First, so that the app's own buttons in the container are painted over it.
    container.prepend(box);
    return { canvases: new CanvasStack(canvas), box };
  }

  get original(): HTMLCanvasElement {
    return this.#original;
  }

  /** The canvas that the picture is drawn on. */
  get current(): HTMLCanvasElement {
    return (this.#unforwardSize && this.#replacement) ?? this.#original;
  }

  /** A canvas with the picture that the user sees. It has no size if that is none, so that an export of it fails. */
  get seen(): HTMLCanvasElement {
    return this.#canvasHidden || this.#contextIsDead?.() ? this.posterAsCanvas() : this.current;
  }

  get posterShown(): boolean {
    return this.#poster?.isConnected ?? false;
  }

  /** An original that has had no context, for an engine that starts from nothing. */
  renewOriginal(): HTMLCanvasElement {
    if (this.#originalUsed) {
      const old = this.#original;
      this.setReplacement(undefined);
      this.#overlay.hide();
      forwardImage(old, undefined);
      this.#original = fillingCanvas();
      copySize(old, this.#original);
      old.replaceWith(this.#original);
      this.#appObjectPosition = undefined;
      this.#overlay = this.#createOverlay();
      if (this.#contextIsDead) this.guardExports(this.#contextIsDead);
      this.#arrange();
    }
    this.#originalUsed = true;
    return this.#original;
  }

  /** From now on `toDataURL` and `toBlob` give what the user sees, even before a dead context's lost event. */
  guardExports(contextIsDead: () => boolean): void {
    this.#unforwardExports?.();
    this.#contextIsDead = contextIsDead;
    this.#unforwardExports = forwardExports(this.#original, () => this.seen);
  }

  /** Lays a canvas over the original, and forwards reads of the original to it. */
  setReplacement(canvas: HTMLCanvasElement | undefined): void {
    this.stopForwarding();
    this.#replacement = canvas;
    this.#unforwardSize = canvas && forwardSize(this.#original, canvas);
    if (canvas) canvas.style.cssText = `${FILL}image-rendering:inherit;object-fit:var(--object-fit)`;
    this.#arrange();
  }

  /** The original is drawn on again. The replacement only shows its last frame. */
  stopForwarding(): void {
    this.#unforwardSize?.();
    this.#unforwardSize = undefined;
  }

  posterAsCanvas(): HTMLCanvasElement {
    const poster = this.#poster;
    const { width, height } = this.#original;
    if (this.#posterCanvas?.width === width && this.#posterCanvas.height === height) return this.#posterCanvas;
    const canvas = Object.assign(document.createElement('canvas'), poster ? { width, height } : { width: 0 });
    // In main memory, since the GPU may be gone.
    if (poster) canvas.getContext('2d', { willReadFrequently: true })?.drawImage(poster, 0, 0, width, height);
    if (this.#canvasHidden) this.#posterCanvas = canvas;
    return canvas;
  }

  setPoster(image: HTMLImageElement): void {
    this.#posterCanvas = undefined;
    image.style.cssText = `${FILL}object-fit:var(--poster-fit)`;
    image.dataset.scenerevive = 'poster';
    this.#poster = image;
    if (this.#canvasHidden) this.#arrange();
  }

  /** Hides the canvas behind the poster, or behind the message if there is no poster. `live` says that it has a context. */
  showPoster(message = '', live = false): void {
    this.#canvasIsLive = live;
    this.#fade?.cancel();
    this.#fade = undefined;
    this.#canvasHidden = true;
    this.#message.textContent = message;
    this.#arrange();
  }

  hidePoster(fade = false): void {
    this.#canvasHidden = false;
    this.#posterCanvas = undefined;
    if (fade && this.posterShown) {
      this.#fade = this.#poster?.animate({ opacity: [1, 0] }, FADE_MS);
      if (this.#fade) this.#fade.onfinish = (): void => this.hidePoster();
    } else {
      this.#fade = undefined;
    }
    this.#arrange();
  }

  /** Leaves the original as the app made it. */
  clear(): void {
    this.#unforwardExports?.();
    this.#poster = this.#contextIsDead = this.#unforwardExports = undefined;
    this.setReplacement(undefined);
    this.hidePoster();
  }

  #createOverlay(): Overlay {
    return new Overlay(this.#original, () => {
      copySize(this.#original, this.current);
      if (!this.#original.isConnected) this.onDetached?.();
    });
  }

  #arrange(): void {
    const top = this.#canvasHidden || this.#fade ? (this.#poster ?? this.#message) : undefined;
    const layers = [this.#replacement, top].filter((layer) => layer !== undefined);
    const overlay = this.#overlay.element;
    // A canvas that stays is not moved: that would cost it a frame.
    for (const child of [...overlay.children]) if (!layers.includes(child as HTMLDivElement)) child.remove();
    if (this.#replacement && !this.#replacement.parentNode) overlay.prepend(this.#replacement);
    if (top && top.parentNode !== overlay) overlay.append(top);
    if (this.#replacement) this.#replacement.style.visibility = this.#canvasHidden ? 'hidden' : 'inherit';
    this.#blankOriginal(this.#canvasHidden || this.#replacement !== undefined);
    forwardImage(this.#original, layers.length > 0 ? this.#imageSource : undefined);
    if (layers.length > 0) this.#overlay.show();
    else this.#overlay.hide();
  }

  readonly #imageSource = (): HTMLCanvasElement =>
    this.#canvasHidden && !this.#canvasIsLive && this.#poster ? this.posterAsCanvas() : this.current;

  /** A lost canvas paints itself white. Moving its picture out of its box, unlike opacity, changes no stacking. */
  #blankOriginal(blank: boolean): void {
    const { style } = this.#original;
    if (blank) {
      if (this.#appObjectPosition !== undefined) return;
      this.#overlay.element.style.objectPosition = getComputedStyle(this.#original).objectPosition;
      this.#appObjectPosition = style.objectPosition;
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
