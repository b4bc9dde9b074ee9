import { BYTES, type Transfer, transferOf } from '../webgl/formats.ts';
import { GL } from '../webgl/gl.ts';
import type { Rect } from '../webgl/rect.ts';
import { Resource, type Tracked } from './resource.ts';

export type Aspect = 'colour' | 'depth' | 'stencil';

/** Each aspect's bit in the mask of a clear or a blit. */
export const ASPECT_BITS: Record<Aspect, number> = {
  colour: GL.COLOR_BUFFER_BIT,
  depth: GL.DEPTH_BUFFER_BIT,
  stencil: GL.STENCIL_BUFFER_BIT,
};

/** One aspect of one layer of one level: a 2D image of a texture, a renderbuffer or the canvas. */
export class Subresource implements Rect, Tracked {
  readonly x = 0;
  readonly y = 0;
  readonly width: number;
  readonly height: number;
  readonly level: number;
  readonly internalFormat: number;
  /** Set if `texImage2D` gave it an unsized format, whose size depends on this. */
  readonly type: number;
  readonly samples: number;
  tracking: object | null = null;

  /** `resource` is null for the canvas. `layer` is the face of a cube. */
  constructor(
    readonly resource: ImageResource | null,
    shape: { width: number; height: number; level: number; internalFormat: number; type?: number; samples?: number },
    readonly layer = 0,
    readonly aspect: Aspect = 'colour',
  ) {
    this.width = shape.width;
    this.height = shape.height;
    this.level = shape.level;
    this.internalFormat = shape.internalFormat;
    this.type = shape.type ?? 0;
    this.samples = shape.samples ?? 0;
  }

  get label(): string {
    return this.resource?.label ?? 'the drawing buffer';
  }

  get transfer(): Transfer | undefined {
    return this.aspect === 'colour' ? transferOf(this.internalFormat, this.type) : BYTES;
  }
}

/** An object that holds pixels: a texture or a renderbuffer. */
export abstract class ImageResource<Real extends object = object> extends Resource<Real> {
  /** By level. Within one: the faces or layers, and for a packed format their stencil halves after them. */
  levels: readonly (readonly Subresource[])[] = [];
  /** The GPU has drawn into it, or it has lost content, so a draw that samples it must be noted. */
  trackReads = false;
  /** The frame that last noted such a draw, and the lost content that it found. */
  readFrame = -1;
  readResult: string | null = null;

  #subresources: readonly Subresource[] | null = null;

  get subresources(): readonly Subresource[] {
    this.#subresources ??= this.levels.flat();
    return this.#subresources;
  }

  setLevel(level: number, subresources: readonly Subresource[]): void {
    (this.levels as (readonly Subresource[])[])[level] = subresources;
    this.#subresources = null;
  }

  removeLevels(): void {
    this.levels = [];
    this.#subresources = null;
  }

  override get label(): string {
    const [first] = this.subresources;
    return first ? `${super.label} (${first.width}x${first.height})` : super.label;
  }
}

export class Renderbuffer extends ImageResource<WebGLRenderbuffer> {
  constructor() {
    super('Renderbuffer');
  }
}
