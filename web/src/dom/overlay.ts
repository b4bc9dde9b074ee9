/** What the app's CSS does to its canvas must be done to whatever is shown in its place. */
const COPIED_STYLES = [
  'z-index',
  'opacity',
  'visibility',
  'filter',
  'clip-path',
  'mix-blend-mode',
  'transform',
  'transform-origin',
  'translate',
  'rotate',
  'scale',
  'image-rendering',
];
const CORNERS = ['top-left', 'top-right', 'bottom-left', 'bottom-right'];

/** A box that lies exactly over a canvas, in any layout, and lets all input through to it. */
export class Overlay {
  readonly element = document.createElement('div');
  readonly #canvas: HTMLCanvasElement;
  readonly #onChange: () => void;
  readonly #sizes = new ResizeObserver(() => this.#follow());
  readonly #attributes = new MutationObserver(() => this.#follow());
  #scrollers: Element[] = [];
  #shown = false;

  constructor(canvas: HTMLCanvasElement, onChange: () => void) {
    this.#canvas = canvas;
    this.#onChange = onChange;
    this.element.dataset.scenerevive = 'overlay';
    this.element.style.cssText = 'all:initial;position:absolute;overflow:hidden;pointer-events:none;color:inherit';
  }

  show(): void {
    if (!this.#shown) {
      this.#shown = true;
      this.#sizes.observe(this.#canvas);
      if (this.#canvas.parentElement) this.#sizes.observe(this.#canvas.parentElement);
      this.#attributes.observe(this.#canvas, { attributes: true });
    }
    this.#align();
  }

  hide(): void {
    if (!this.#shown) return;
    this.#shown = false;
    this.#sizes.disconnect();
    this.#attributes.disconnect();
    this.#followScrolling([]);
    this.element.popover = null;
    this.element.remove();
  }

  readonly #follow = (): void => {
    this.#align();
    this.#onChange();
  };

  #align(): void {
    const canvas = this.#canvas;
    const { element } = this;
    const { style } = element;
    const wanted = getComputedStyle(canvas);
    if (element.parentNode !== canvas.parentNode) this.#insert(wanted.position === 'static');
    // Nothing but the top layer lies over an element in full screen.
    const popover = canvas.matches(':fullscreen') ? 'manual' : null;
    if (popover !== element.getAttribute('popover') && element.isConnected) {
      element.popover = popover;
      if (popover) element.showPopover?.();
    }
    style.display = canvas.offsetWidth > 0 ? 'block' : 'none';
    if (canvas.offsetWidth === 0) return;

    const pixels = (name: string): number => Number.parseFloat(wanted.getPropertyValue(name)) || 0;
    const inset = (side: string): number => pixels(`border-${side}-width`) + pixels(`padding-${side}`);
    const outer = wanted.boxSizing === 'border-box' ? 1 : 0;
    const width = pixels('width') - outer * (inset('left') + inset('right'));
    const height = pixels('height') - outer * (inset('top') + inset('bottom'));
    for (const name of COPIED_STYLES) style.setProperty(name, wanted.getPropertyValue(name));
    style.setProperty('--object-fit', wanted.objectFit);
    style.setProperty('--poster-fit', wanted.objectFit === 'fill' ? 'cover' : wanted.objectFit);
    style.position = wanted.position === 'fixed' ? 'fixed' : 'absolute';
    style.width = `${width}px`;
    style.height = `${height}px`;
    style.margin = '0';
    for (const corner of CORNERS) {
      const name = `border-${corner}-radius`;
      style.setProperty(name, wanted.getPropertyValue(name).replace(/\S+/g, `max(0px,$& - ${inset('top')}px)`));
    }

    // With no offsets of its own the box moves with the flow; margins make up the difference.
    const from = element.getBoundingClientRect();
    const to = canvas.getBoundingClientRect();
    const untransformed = Math.abs(from.width - width) + Math.abs(from.height - height) < 0.1;
    const left = untransformed ? to.left - from.left : canvas.offsetLeft - element.offsetLeft;
    const top = untransformed ? to.top - from.top : canvas.offsetTop - element.offsetTop;
    const [x, y] = [left + inset('left'), top + inset('top')];
    // Opposite margins cancel out, so a flex or grid parent still centres the box where it did.
    style.margin = `${y}px ${-x}px ${-y}px ${x}px`;
    this.#clip(wanted.position === 'absolute' || wanted.position === 'fixed' ? [] : staticClippers(canvas));
  }

  /** An absolute box escapes ancestors that are not positioned, so their clipping and scrolling are done by hand. */
  #clip(clippers: Element[]): void {
    const { style } = this.element;
    const box = this.element.getBoundingClientRect();
    let [top, right, bottom, left] = [0, box.width, box.height, 0];
    for (const clipper of clippers) {
      const outer = clipper.getBoundingClientRect();
      const [x, y] = [outer.left + clipper.clientLeft - box.left, outer.top + clipper.clientTop - box.top];
      [top, right] = [Math.max(top, y), Math.min(right, x + clipper.clientWidth)];
      [bottom, left] = [Math.min(bottom, y + clipper.clientHeight), Math.max(left, x)];
    }
    style.clip = clippers.length > 0 ? `rect(${top}px,${right}px,${bottom}px,${left}px)` : 'auto';
    if (bottom <= top || right <= left) style.display = 'none';
    this.#followScrolling(
      clippers.filter((it) => it.scrollHeight > it.clientHeight || it.scrollWidth > it.clientWidth),
    );
  }

  #followScrolling(scrollers: Element[]): void {
    for (const scroller of this.#scrollers) scroller.removeEventListener('scroll', this.#follow);
    this.#scrollers = scrollers;
    for (const scroller of scrollers) scroller.addEventListener('scroll', this.#follow);
  }

  /** Whatever was painted over the canvas stays over the box. */
  #insert(canvasIsStatic: boolean): void {
    const canvas = this.#canvas;
    if (!canvas.parentNode) {
      this.element.remove();
      return;
    }
    const above = [...canvas.parentNode.children].find(
      (sibling) => sibling === canvas || (canvasIsStatic && getComputedStyle(sibling).position !== 'static'),
    );
    if (above === canvas) canvas.after(this.element);
    else above?.before(this.element);
  }
}

/** The ancestors that clip the canvas, up to the first that contains absolute boxes. */
function staticClippers(canvas: Element): Element[] {
  const clippers: Element[] = [];
  for (let node = parentOf(canvas); node && node !== document.body; node = parentOf(node)) {
    const { position, transform, overflow } = getComputedStyle(node);
    if (position !== 'static' || transform !== 'none') break;
    if (overflow !== 'visible') clippers.push(node);
  }
  return clippers;
}

/** The nearest background colour, for a poster that is stored as a JPEG, which has no transparency. */
export function backgroundColorBehind(canvas: Element): string {
  for (let node: Element | undefined = canvas; node; node = parentOf(node)) {
    const color = getComputedStyle(node).backgroundColor;
    if (color !== 'rgba(0, 0, 0, 0)') return color;
  }
  return '#fff';
}

function parentOf(node: Element): Element | undefined {
  return node.parentElement ?? (node.getRootNode() as ShadowRoot).host;
}
