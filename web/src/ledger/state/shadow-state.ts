import { Bindings } from './bindings.ts';
import { Buffer } from './buffer.ts';
import { ImageResource, type Subresource } from './image-resource.ts';
import { type ColourSpaces, DEFAULT_PIXEL_STORE } from './pixel-store.ts';
import { Registry, type Resource } from './resource.ts';
import { Settings } from './settings.ts';

/** The GL state of one context as the app has set it. The proxy writes it, and a restore reads it. */
export class ShadowState {
  objects = new Registry();
  bindings = new Bindings();
  settings: Settings;
  pixelStore = DEFAULT_PIXEL_STORE;
  colourSpaces: ColourSpaces = {};
  /** The canvas's image, if its content outlasts a frame. */
  drawingBuffer: Subresource | null = null;
  /** Counts allocations, which change the subresources behind an attachment. */
  allocations = 0;

  constructor(width: number, height: number) {
    this.settings = new Settings(width, height);
  }

  /** Every object that is not deleted, and all that those keep alive. */
  reachable(): Resource[] {
    const { canvas, defaultVertexArray, defaultFeedback, program } = this.bindings;
    const found = new Set<Resource>([canvas, defaultVertexArray, defaultFeedback]);
    for (const resource of this.objects.list()) if (!resource.deleted || resource === program) found.add(resource);
    for (const resource of found) for (const reference of resource.references()) if (reference) found.add(reference);
    return [...found];
  }

  /** All that has content among those objects, and the drawing buffer. */
  targetsOf(resources: readonly Resource[]): (Buffer | Subresource)[] {
    const found: (Buffer | Subresource)[] = this.drawingBuffer ? [this.drawingBuffer] : [];
    for (const resource of resources) {
      if (resource instanceof Buffer) found.push(resource);
      else if (resource instanceof ImageResource) for (const it of resource.subresources) found.push(it);
    }
    return found;
  }

  /** Starts from nothing, as a plain context does after a loss. */
  reset(width: number, height: number): void {
    this.objects = new Registry();
    this.bindings = new Bindings();
    this.settings = new Settings(width, height);
    this.pixelStore = DEFAULT_PIXEL_STORE;
    this.drawingBuffer = null;
  }
}
